"""Estimate a learner's VC dimension from how well it fits random labels."""
