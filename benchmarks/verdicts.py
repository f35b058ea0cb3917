"""Check that the verdicts on the papers' claims are the same for each seed, at the defaults."""

import argparse
import sys
import warnings
from collections import Counter

import vcfast
from vcfast.experiments.arguments import add_sweep_arguments
from vcfast.experiments.papers import chapter, options, plan
from vcfast.report.curve_set import Run


def verdicts(seed: int) -> dict[str, str]:
    """Do as `vcfast --seed SEED` does, but draw no figure and write no file."""
    parser = argparse.ArgumentParser()
    options.add_arguments(parser)
    add_sweep_arguments(parser, options.DEFAULTS)
    args = parser.parse_args(["--seed", str(seed)])
    both = plan.plan(args)
    with warnings.catch_warnings(action="ignore"):  # of a rare perceptron at its cap
        curves = {
            c.name: vcfast.sweep(
                c.problem, c.learner, c.sizes, c.trials, seed=seed, vc_dim=c.vc_dim
            ).record
            for c in both.curves
        }
    notes = dict(both.notes)
    for follow_up in both.follow_ups:
        notes |= follow_up(curves, None)
    run = Run.of(curves, {c.name: c.title for c in both.curves}, args.delta)
    findings = (finding for one in chapter.chapters(run, notes) for finding in one.findings)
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
