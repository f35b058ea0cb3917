"""Helpers that know nothing of learning curves: argument checks, files, hashes and wording."""
