"""Reproduce both studies: square and vowels."""
