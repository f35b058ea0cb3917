"""A calculator: the error that each bound gives, or the examples that it asks for."""
