from agentlib.course import repairs
from agentlib.course.exercise import Exercise

EXERCISES = [
    Exercise("alder", repairs.verify_alder),
    Exercise("birch", repairs.verify_birch),
    Exercise("cedar", repairs.verify_cedar),
    Exercise("elm", repairs.verify_elm),
    Exercise("hazel", repairs.verify_hazel),
    Exercise("larch", repairs.verify_larch),
    Exercise("maple", repairs.verify_maple),
]
