"""Redraw a finished run from its stored curves, without fitting again."""
