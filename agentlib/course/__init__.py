"""The course's own machinery: exercise checks, hints, solutions, quizzes and progress."""

from agentlib.course.lesson import Lesson
from agentlib.course.progress import progress
from agentlib.course.upgraded import explain_missing_imports

__all__ = ["Lesson", "progress"]

explain_missing_imports()  # here, since an import may fail before a notebook makes its Lesson
