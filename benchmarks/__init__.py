"""Benchmarks: `bench_*.py` for asv, and `python -m benchmarks.peers` for ratios."""
