"""Plan a study from a pilot: which learner is best, and how many examples it needs."""

from vcfast.planning.answer import Answer
from vcfast.planning.planner import plan

__all__ = ["Answer", "plan"]
