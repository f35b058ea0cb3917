"""Studies of a bound or a learner that take many sweeps: the audit, and the VC dimension."""
