"""Check that the verdicts on the papers' claims are the same for each seed, at the defaults."""

import argparse
import sys
import warnings
from collections import Counter

from vcfast.experiments import Papers


def verdicts(seed: int) -> dict[str, str]:
    """Do as `vcfast --seed SEED` does, but draw no figure and write no file."""
    with warnings.catch_warnings(action="ignore"):  # of a rare perceptron at its cap
        findings = Papers().run(seed=seed).findings
    return {finding.claim: finding.verdict for finding in findings if finding.is_of_paper}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="how many, from 0 (default: 20)")
    found = [verdicts(seed) for seed in range(parser.parse_args().seeds)]
    for claim in found[0]:
        print(claim, dict(Counter(one[claim] for one in found)))
    differing = [seed for seed, one in enumerate(found) if one != found[0]]
    print(f"Seeds that differ from seed 0: {differing or 'none'}")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
