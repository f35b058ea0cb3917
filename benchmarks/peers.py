"""Time vcfast beside its peers in one run, check their answers, and print the ratios."""

import argparse
import time
import warnings

from threadpoolctl import threadpool_limits

from vcfast._kernels import features

from .races import GROUPS


def duration(seconds):
    unit, factor = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * factor:,.0f} {unit}" if seconds >= 100 else f"{seconds * factor:.3g} {unit}"


def best_times(race, budget):
    """Run the two sides in turns for about `budget` seconds, and keep each one's best time."""
    best, answers, end = [float("inf")] * 2, [None, None], time.perf_counter() + budget
    for turn in range(10**6):
        for side, run in enumerate((race.ours, race.theirs)):
            turn_end = time.perf_counter() + budget / 10
            while True:
                answers[side] = None
                start = time.perf_counter()
                answers[side] = run()
                best[side] = min(best[side], time.perf_counter() - start)
                if time.perf_counter() > turn_end:
                    break
        if time.perf_counter() > end and (turn >= 2 or not budget):  # the first warms up
            break
    race.check(*answers)
    return best[0], best[1] / race.share


def main():
    names = [group.__name__ for group in GROUPS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument(
        "--quick", action="store_true", help="small work, once: a check, not a measure"
    )
    args = parser.parse_args()
    warnings.filterwarnings("ignore", ".*reached (their cap|max_updates)")

    def scale(count):
        return count // 20 if args.quick else count

    print(f"Vector loops: {features.path()}\n")
    print("| work | peer | vcfast | peer | ratio |\n|---|---|--:|--:|--:|")
    with threadpool_limits(1):
        for group in GROUPS:
            for race in group(scale) if group.__name__ in args.only else ():
                ours, theirs = best_times(race, 0 if args.quick else 8)
                ratio = f"{theirs / ours:,.{0 if theirs > 30 * ours else 2}f}×"
                cells = (race.work, race.peer, duration(ours), duration(theirs), ratio)
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
