"""The course's own machinery: exercise checks, hints, solutions, quizzes and progress."""

from agentlib.course.lesson import Lesson
from agentlib.course.progress import progress

__all__ = ["Lesson", "progress"]
