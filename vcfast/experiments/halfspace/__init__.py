"""Learn halfspaces in any dimension: the Bayes learner, label noise, exact errors."""
