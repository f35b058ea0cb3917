"""Compute the tables of the findings from its commands, and check that the page has them.

`<!-- table: NAME -->` holds the rows of the function NAME, the first of which is the header. That
function takes a `Run` for each command of the last sh block above the table.
"""

import argparse
import difflib
import itertools
import json
import re
import shlex
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import vcfast
from vcfast import bounds
from vcfast.bounds import average_case

ROOT = Path(__file__).resolve().parents[1]
PAGE, README = ROOT / "docs/method/findings.md", ROOT / "README.md"
COMMANDS = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
TABLE = re.compile(r"<!-- table: (\w+) -->\n(?:\|.*\n|\n)*<!-- end -->")
TRIALS = 40  #: Holden and Niranjan's worst trial is the worst of this many
LEARNERS = {"LeastSquares": "least squares", "SVM": "the SVM", "BayesOptimal": "the Bayes learner"}


class Run:
    """The files that a command wrote, and the verdicts that it printed."""

    def __init__(self, folder, printed):
        about = json.loads((folder / "run.json").read_text(encoding="utf-8"))
        self.notes = about["notes"]
        self.curves = {name: vcfast.load(folder / f"curves/{name}.npz") for name in about["titles"]}
        self.all_gaps = pd.read_csv(folder / "gaps.csv")
        self.verdicts = verdicts(printed)

    def names(self, **settings):
        return [n for n, curve in self.curves.items() if settings.items() <= curve.settings.items()]

    def gaps(self, name, bound):
        return self.all_gaps.query("curve == @name and bound == @bound")

    def proved(self, names):
        """Say whether these curves meet all the assumptions of the Bayes bound."""
        gaps = pd.concat(self.gaps(name, "bayes_mean") for name in names)
        return "yes" if gaps["caveat"].isna().all() else "no"

    def verdict(self, words):
        """Give the verdicts on the claims that hold these words, as one if they agree."""
        found = [said for claim, said in self.verdicts.items() if words in claim]
        if not found:
            raise LookupError(f"no claim holds “{words}”")
        return ", ".join(dict.fromkeys(found))


def verdicts(printed):
    """Read each claim's verdict. A claim may wrap, and its evidence may follow."""
    found = re.findall(r"(?ms)^  (supported|contradicted|cannot tell)  +(.*?\.)$", printed)
    return {" ".join(claim.split()): said for said, claim in found}


def measure(parent, line):
    """Run a command in a folder of its own, or finish it there."""
    print(line, file=sys.stderr, flush=True)
    arguments = shlex.split(line)[1:]
    folder = parent / re.sub(r"[^\w.]+", "-", " ".join(arguments))
    command = [sys.executable, "-m", "vcfast.experiments", *arguments, "--out", folder, "--resume"]
    return Run(folder, subprocess.check_output(command, text=True))


def number(value, digits=2):
    if value >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def times(ratios):
    """Write the median of some ratios."""
    ratio = np.median(ratios)
    return f"{number(ratio, 3 if 1 <= ratio < 2 else 2)}×"


def percent(share):
    """Write a whole percentage, unless that would round some to all or to none."""
    return f"{share:.1%}" if 0.995 <= share < 1 or 0 < share < 0.005 else f"{share:.0%}"


def slope(n, values, decimals=2):
    return f"{np.polyfit(np.log(n), np.log(values), 1)[0]:.{decimals}f}".replace("-", "−")


def above_half(curve, errors):
    """Give the share of the sizes at which each row of errors is above the halved bound."""
    return np.mean(errors > bounds.bayes_mean_half(curve.sizes, vc_dim=curve.vc_dim), axis=1)


def worst_above_half(curve):
    return above_half(curve, curve.errors.reshape(-1, TRIALS, len(curve.sizes)).max(axis=1)).mean()


def repeats(run, names):
    """Give each repeat's Bayes bound over the mean and over the worst, and its `above_half`."""
    count, ratios, shares = 1 + min(len(run.notes["repeats"][name]) for name in names), [], []
    for name in names:
        curve = run.curves[name]
        first = [curve.errors[:TRIALS].mean(axis=0), curve.errors[:TRIALS].max(axis=0)]
        errors = np.array([first, *run.notes["repeats"][name]][:count])
        with np.errstate(divide="ignore"):
            ratios.append(bounds.bayes_mean(curve.sizes, vc_dim=curve.vc_dim) / errors)
        shares.append(above_half(curve, errors[:, 1]))
    return *np.median(np.concatenate(ratios, axis=2), axis=2).T, np.mean(shares, axis=0)


def claims(run):
    return [("claim", "verdict"), *run.verdicts.items()]


def square_claims(zero, random):
    yield "claim", "verdict", "with a random start"
    yield from ((claim, said, random.verdicts[claim]) for claim, said in zero.verdicts.items())


def square_learners(zero, random):
    columns = [(zero, "square-svm"), (zero, "square-perceptron"), (random, "square-perceptron")]
    svm, *others = each = [run.curves[name].summary() for run, name in columns]
    n, spreads = svm["n"].iloc[-1], [svm["sd"] / other["sd"] for other in others]
    yield "", "SVM", "perceptron from zero", "perceptron from a random start"
    for bound in ("blumer_lower", "blumer_upper", "age"):
        yield f"ratio of `{bound}`", *(times(r.gaps(name, bound)["ratio"]) for r, name in columns)
    yield "sizes at which the SVM varies less", "", *(f"{sum(s < 1)} of {len(s)}" for s in spreads)
    for column, title in (("sd", "standard deviation"), ("mean", "mean error")):
        yield f"{title} at n = {n}", *(f"{rows[column].iloc[-1]:.4f}" for rows in each)
    yield "log-log slope of the mean error", *(slope(rows["n"], rows["mean"]) for rows in each)
    yield "log-log slope of `age`", *[slope(svm["n"], zero.gaps("square-svm", "age")["value"])] * 3


def square_margins(zero, _):
    yield "n", "the SVM's median R²/γ²"
    for n, _, margin, _ in (zero.notes["margins"][0], zero.notes["margins"][-1]):
        yield int(n), number(float(f"{0.5 / margin**2:.3g}"))


def square_bounds(zero, _):
    yield "bound", "n", "value", "statistic", "measured", "ratio"
    for bound in ("blumer_upper", "scenario", "bayes_mean"):
        last = zero.gaps("square-svm", bound).iloc[-1]
        measured = last["statistic"], number(last["measured"], 3), times(last["ratio"])
        yield f"`{bound}`", last["n"], number(last["value"]), *measured


def vowel_ratios(run):
    yield "sampling", "Bayes bound over the mean", f"over the worst of {TRIALS}"
    for how in ("both", "balanced", "replacement"):
        mean, worst, _ = repeats(run, run.curves if how == "both" else run.names(sampling=how))
        yield how, times(mean), times(worst)


def vowel_networks(run):
    yield "network", "median repeat", "best repeat", "worst repeat", "n at the highest mean error"
    for network in dict.fromkeys(name.split("-")[1] for name in run.curves):
        curves = {name: curve for name, curve in run.curves.items() if f"-{network}-" in name}
        shares = np.quantile(repeats(run, curves)[2], [0.5, 0, 1])
        peaks = sorted({curve.sizes[curve.errors.mean(0).argmax()] for curve in curves.values()})
        yield f"`{network}`", *map(percent, shares), " or ".join(map(str, peaks))


def vowel_doubt(run):
    yield "VC dimension", "Bayes bound over the mean"
    for title, h in (("the network's", None), ("a plane's, which is 5", 5)):
        gaps = pd.concat(curve.gaps("bayes_mean", vc_dim=h) for curve in run.curves.values())
        yield title, times(gaps["ratio"])


def population(run):
    ratios = "Bayes bound over the mean", f"over the worst of {TRIALS}"
    yield "learner", "both claims", *ratios, "sizes with the worst above its half", "proved"
    for learner, title in LEARNERS.items():
        names = run.names(learner=learner)
        mean, worst, shares = repeats(run, names)
        figures = times(mean), times(worst), percent(np.median(shares))
        yield title, run.verdict(f"For {title} on"), *figures, run.proved(names)


def centres_claim(run):
    return [("claim", "verdict"), ("The fixed centres are typical.", run.verdict("fresh centres"))]


def fresh_centres(run):
    yield "network", "change in the mean error", "share with fixed centres", "with fresh ones"
    fixed = [name for name in run.curves if not name.endswith("-fresh")]
    for network in [*dict.fromkeys(name.split("-")[1] for name in fixed), ""]:
        groups = [[run.curves[n + end] for n in fixed if network in n] for end in ("", "-fresh")]
        before, after = (np.mean([curve.errors.mean() for curve in group]) for group in groups)
        change = f"{after / before - 1:+.0%}".replace("-", "−")
        shares = (percent(np.mean([*map(worst_above_half, group)])) for group in groups)
        yield f"`{network}`" if network else "all", change, *shares


def halved_bound(*runs):
    worst = f"for the worst of {TRIALS}", "sizes with the worst above it"
    yield "inputs", "for the mean", "ratio to the mean", *worst, "targets from its prior"
    for run in runs:
        for name in run.names(learner="BayesOptimal"):
            curve, ratio = run.curves[name], times(run.gaps(name, "bayes_mean_half")["ratio"])
            d, share = curve.settings["d"], percent(worst_above_half(curve))
            mean, worst = (run.verdict(f"{of} (d = {d})") for of in ("mean error", "worst trial"))
            yield d, mean, ratio, worst, share, run.proved([name])


def predictions(_, run):
    yield "learner", "inputs", "greatest difference from the prediction"
    formulas = average_case.gibbs, average_case.bayes, average_case.max_margin
    for learner, predict in zip(("Gibbs", "BayesOptimal", "SVM"), formulas, strict=True):
        (curve,) = (run.curves[name] for name in run.names(learner=learner))
        misses = curve.errors.mean(axis=0) / predict(curve.sizes / curve.vc_dim) - 1
        yield LEARNERS.get(learner, learner), curve.settings["d"], percent(np.abs(misses).max())


def more_dimensions(run):
    n = max(curve.sizes[0] for curve in run.curves.values())
    yield "inputs", "the bound is close", "ratio", f"bound at n = {n}", "95th percentile there"
    for name, curve in run.curves.items():
        d, rows = curve.settings["d"], run.gaps(name, "blumer_lower")
        at_n = bounds.blumer_lower(n, vc_dim=curve.vc_dim), np.interp(n, rows.n, rows.measured)
        yield d, run.verdict(f"at d = {d}."), times(rows["ratio"]), *map(number, at_n)


def label_noise(run):
    curves, largest = run.curves.values(), run.all_gaps["n"].max()
    yield "bound", "allows noise", *(f"noise {curve.settings['noise']}" for curve in curves)
    for name in run.all_gaps.query("side == 'upper'")["bound"].unique():
        bound = getattr(bounds, name)
        if "independent" in bound.assumptions:
            bare = vcfast.Bound(name, bound.formula, statistic=bound.statistic, domain=bound.domain)
            firsts = (curve.gaps(bare).query("verdict == 'above'")["n"].min() for curve in curves)
            cells = (f"over {largest:,}" if pd.isna(n) else f"{n:,}" for n in firsts)
            yield f"`{name}`", "no" if "noise_free" in bound.assumptions else "yes", *cells


def penalties(run):
    yield "bound", *(f"noise {curve.settings['noise']}" for curve in run.curves.values())
    last = run.all_gaps.query("n == n.max() and caveat.isna() and penalty_ratio.notna()")
    for name in last.groupby("bound")["penalty_ratio"].max().sort_values().index:
        rows = last.query("bound == @name").itertuples()
        yield f"`{name}`", *(f"{times(row.penalty_ratio)} ({times(row.ratio)})" for row in rows)


def rates(_):
    """These curves are swept here, since no command has their learners."""
    sizes, stumps = [300, 1000, 3000, 10_000], vcfast.ERM("stumps")
    flips, overlap = vcfast.UnitCube(1, noise=0.2), vcfast.TwoGaussians(1, 2)
    yield "problem", "learner", "slope of the excess", "slope of the gap's 95th percentile"
    for problem, learner, title in (
        (flips, stumps, "ERM on stumps"),
        (flips, vcfast.Logistic(), "logistic regression"),
        (overlap, stumps, "ERM on stumps"),
        (overlap, vcfast.Logistic(), "logistic regression"),
    ):
        curve = vcfast.sweep(problem, learner, sizes, 4000)
        excess, gap = (curve.summary(metric=name) for name in ("excess", "generalization_gap"))
        yield f"`{problem}`", title, slope(sizes, excess["mean"]), slope(sizes, gap["quantile"])


def hardest_coins(_):
    yield "n", "bias b", "mean excess", "times √(n/h)", "with b = 0.1"
    concepts = vcfast.ERM(list(itertools.product([0, 1], repeat=4)))
    for n in (100, 10_000, 1_000_000):
        biases = 0.376 * (4 / n) ** 0.5, 0.1
        problems = (vcfast.Finite(np.eye(4), probabilities=[0.5 + b, 0.5 - b] * 2) for b in biases)
        worst, fixed = (
            vcfast.sweep(p, concepts, [n], 100_000).values("excess").mean() for p in problems
        )
        yield f"{n:,}", *map(number, (biases[0], worst, worst * (n / 4) ** 0.5, fixed))


def decays(run):
    """Keep the figures rough, as the network's fits differ with the processor's rounding."""
    yield "task", "our decay", "fits that did not converge"
    for name, task in run.notes["tasks"].items():
        curve = run.curves[name]
        converged, late = ~curve.unfinished & (curve.train_errors == 0), curve.sizes >= 200
        means = curve.errors[:, late].mean(axis=0, where=converged[:, late])
        decay = f"log-log slope of {slope(curve.sizes[late], means, 1)}"
        if task.startswith("majority"):
            is_exponential = run.verdict(f"the {task} task") == "supported"
            decay = "exponential" if is_exponential else "not exponential"
        yield task, decay, f"{'under' if converged.mean() > 7 / 8 else 'over'} an eighth"


def capacity(*runs):
    yield "weights", "estimate", "95% interval"
    for run in runs:
        found = run.notes["estimate"]
        yield run.notes["weights"], found["value"], f"{found['low']} to {found['high']}"


def markdown(rows):
    """Write a table, with its columns of numbers set to the right."""
    header, *body = ([str(cell) for cell in row] for row in rows)
    columns = zip(*body, strict=True)
    rule = ("--:" if any(re.match(r"[\d+−]", c) for c in cells) else "---" for cells in columns)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def rewritten(page, run):
    """Compute each table afresh. `run` turns a command into a `Run`."""
    names, tables = TABLE.findall(page), globals()
    if len(names) != page.count("<!-- table") or not set(names) <= set(tables):
        sys.exit("each `<!-- table: NAME -->` needs a function NAME, a table and `<!-- end -->`")

    def table(match):
        lines = COMMANDS.findall(page[: match.start()])[-1].splitlines()
        rows = tables[match[1]](*map(run, lines))
        return f"<!-- table: {match[1]} -->\n\n{markdown(rows)}\n<!-- end -->"

    return TABLE.sub(table, page)


def stale_headlines(readme, square):
    """Report each of the README's two ratios that is not that of the run on the square."""
    for bound, subject in (("blumer_upper", "VC bound"), ("scenario", "scenario bound")):
        words = f"{subject} is {number(square.gaps('square-svm', bound)['ratio'].iloc[-1])} times"
        if words not in " ".join(readme.split()):
            yield f"README.md should say: {words}"


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--write", action="store_true", help="rewrite the tables that differ")
    keep = "keep the runs here, and reuse them; empty it after a change that may alter a result"
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help=keep)
    args = parser.parse_args(argv)
    page = PAGE.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        run = cache(partial(measure, args.keep or Path(scratch)))
        new = rewritten(page, run)
        square = run(COMMANDS.findall(page)[0].splitlines()[0])
    found = list(stale_headlines(README.read_text(encoding="utf-8"), square))
    if args.write:
        PAGE.write_text(new, encoding="utf-8", newline="\n")
    else:
        old, new = page.splitlines(), new.splitlines()
        found += difflib.unified_diff(old, new, PAGE.name, "with --write", lineterm="")
    print("\n".join(found) or "findings.md and README.md agree with the runs.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
