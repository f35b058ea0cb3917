"""Audit the catalogue and check its table in the manual, or count false alarms."""

import argparse
import sys
import time
from pathlib import Path

import vcfast
from vcfast.bounds import CATALOGUE

PAGE = Path(__file__).parents[1] / "docs/method/audit.md"
NOT_PROVED = {"conjecture", "estimate"}
#: The battery attains these, so that no true bound could give more false alarms.
ATTAINED = ("bayes_mean", "scenario", "clopper_pearson")


def check_catalogue():
    page, faults, slowest = PAGE.read_text(encoding="utf-8"), [], 0
    for name, bound in CATALOGUE.items():
        start = time.perf_counter()
        found = vcfast.audit(bound)
        slowest = max(slowest, time.perf_counter() - start)
        share = f"{found.constant:.2f}" + ", refuted" * found.refuted
        delta = f"{found.delta:g}" if bound.statistic == "quantile" else "–"
        row = f"| `{name}` | {share} | {found.case} | {found.n:,} | {delta} |"
        if row not in page:
            faults.append(f"should read: {row}")
        if found.refuted and NOT_PROVED.isdisjoint(bound.assumptions):
            faults.append(f"a theorem fails: {found}")
    print("\n".join(faults) or f"{PAGE.name} agrees with the audits.")
    print(f"The slowest audit took {slowest:.1f} s.")
    return 1 if faults else 0


def count_false_alarms(seeds):
    for name in ATTAINED:
        alarms = sum(vcfast.audit(name, seed).refuted for seed in range(1, seeds + 1))
        print(f"{name} is refuted in {alarms} of {seeds} audits.", flush=True)
    return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, help="audit three attained bounds so many times")
    seeds = parser.parse_args().seeds
    return count_false_alarms(seeds) if seeds else check_catalogue()


if __name__ == "__main__":
    sys.exit(main())
