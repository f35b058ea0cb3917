"""Plan a study from a pilot table: the best learner, and the examples that it needs."""
