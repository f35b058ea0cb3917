"""The claims of Holden and Niranjan, their main reservation, and a check of the radial centres."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from vcfast import bounds
from vcfast._utils import words
from vcfast._utils.types import Floats
from vcfast.curve.record import Record
from vcfast.data import load_vowels
from vcfast.experiments import claims
from vcfast.experiments.claims import Interval
from vcfast.experiments.vowels import figures, networks
from vcfast.experiments.vowels.networks import SAMPLINGS
from vcfast.experiments.vowels.repeats import Repeats
from vcfast.learners.svm import is_separable
from vcfast.plotting.curves import draw_means
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import MEASURED, UNDECIDED, Finding, Listing, Picture, all_of, verdict
from vcfast.samples import Examples

AUTHORS = "Holden and Niranjan"
_DOTS = "A dot is one repeat of the study on one network; one whose repeats disagree gets more"
_UNDER = ("with balanced samples", "with replacement")
#: The VC dimension of the planes in the vowels' four inputs.
_PLANES = networks.INPUTS + 1


def _worst(repeats: Repeats) -> str:
    trials = min(claims.PAPER_TRIALS, *(curve.trials for curve in repeats.run.curves.values()))
    return f"worst of {words.counted(trials, 'trial')}"


def _too_few(repeats: Repeats) -> str:
    if repeats.count >= claims.FEWEST_REPEATS:
        return ""
    return (
        f" A verdict takes {claims.FEWEST_REPEATS} repeats of {claims.PAPER_TRIALS} trials, which "
        "this run lacks: see --trials, and --repeats of vcfast vowels."
    )


def _is_large(repeats: Repeats) -> str:
    ratios = (Interval.of_median(repeats.ratios(worst=worst)) for worst in (False, True))
    return all_of(ratio.at_least(claims.LOOSE) for ratio in ratios)


def overestimates(repeats: Repeats, suffix: str = "") -> Finding:
    """Judge the claim that the Bayes bound far exceeds the errors, over all networks together."""
    mean, worst = repeats.ratios(), repeats.ratios(worst=True)
    each = repeats.by_network()
    evidence = (
        f"Over all networks and sizes, its median ratio is {words.times(np.median(mean))} to the "
        f"mean error and {words.times(np.median(worst))} to the {_worst(repeats)}"
    )
    if repeats.count > 1:
        evidence += (
            f", in the median of {repeats.count:,} repeats of the study. No repeat gives less than "
            f"{words.times(mean.min())} and {words.times(worst.min())}"
        )
    series = {
        label: [one.ratios(worst=is_worst) for one in each.values()]
        for label, is_worst in (("to the mean error", False), (f"to the {_worst(repeats)}", True))
    }
    return Finding(
        "The Bayes bound overestimates both the mean and the worst error by a large factor.",
        _is_large(repeats),
        f"{evidence}. Twice or more counts as large.{_too_few(repeats)}",
        Picture(
            f"vowels-bayes-bound{suffix}",
            "The Bayes bound's ratio to each network's errors",
            f"{_DOTS}. Each is a median over the sizes.",
            partial(figures.draw_ratios, rows=list(each), series=series),
        ),
        [bounds.bayes_mean],
    )


def _exceptions(repeats: Repeats) -> dict[str, Floats]:
    return {network: one.exceptions() for network, one in repeats.by_network().items()}


def _judged(shares: dict[str, Floats]) -> dict[str, Interval]:
    """Return each network's median share of exceptions, but for the one that the paper excepts."""
    return {net: Interval.of_median(x) for net, x in shares.items() if net != networks.EXCEPTED}


def _has_few_exceptions(repeats: Repeats, judged: dict[str, Interval]) -> str:
    if not judged:
        return UNDECIDED
    # Half of a bound is the nearer, as a ratio, where the error is below their geometric mean.
    is_nearer = Interval.of_median(repeats.ratios()).at_least(np.sqrt(2))
    return all_of([is_nearer, *(share.at_most(claims.VERY_FEW) for share in judged.values())])


def half_is_nearer(repeats: Repeats, suffix: str = "") -> Finding:
    """Judge the claim that the halved Bayes bound is nearer and rarely exceeded, by network."""
    shares = _exceptions(repeats)
    judged = _judged(shares)
    ratio = np.median(repeats.ratios())
    sentences = [
        f"Its median ratio to the mean is {words.times(ratio / 2)}, against {words.times(ratio)} "
        "for the whole bound."
    ]
    if judged:
        only, *others = judged
        whose = f"each of {words.spelled(len(judged))} networks" if others else networks.title(only)
        most = words.percent(max(share.value for share in judged.values()))
        sentences.append(
            f"In the median repeat of {whose}, the {_worst(repeats)} is above it at "
            f"{'no more than ' if others else ''}{most} of the sizes. Up to 5% counts as very few."
        )
    if (excepted := shares.get(networks.EXCEPTED)) is not None:
        span = words.span(map(words.percent, (excepted.min(), excepted.max())))
        sentences.append(
            f"The authors name {networks.title(networks.EXCEPTED)} as an exception, so it is left "
            f"out of the verdict. There the share is {span}, depending on the centres and the "
            "trials."
        )
    return Finding(
        "The halved Bayes bound is nearer, and bounds even the worst trial with very few "
        "exceptions.",
        _has_few_exceptions(repeats, judged),
        " ".join(sentences) + _too_few(repeats),
        Picture(
            f"vowels-halved-bound{suffix}",
            "How often the worst trial is above the halved Bayes bound",
            f"{_DOTS}. Hollow dots are the authors' own exception.",
            partial(figures.draw_exceptions, shares=shares),
        ),
        [bounds.bayes_mean_half],
    )


def samplings_agree(repeats: Repeats) -> Finding:
    """Judge the claim that both samplings agree, by judging the other two claims under each."""
    claim = "Both ways of sampling lead to the same conclusions."
    names = {how: repeats.run.where("sampling", how).names for how in SAMPLINGS}
    if not all(names.values()):
        return Finding(claim, UNDECIDED, "This run has only one of the two samplings.")
    groups = {SAMPLINGS[how]: repeats.only(some) for how, some in names.items()}
    large = [_is_large(group) for group in groups.values()]
    few = [_has_few_exceptions(group, _judged(_exceptions(group))) for group in groups.values()]

    def outcome(verdicts: list[str], subject: str) -> str:
        if UNDECIDED in verdicts:
            return f"Whether {subject} is undecided under one or both."
        parts = words.listed(f"{found} {how}" for found, how in zip(verdicts, _UNDER, strict=True))
        return f"That {subject} is {f'{verdicts[0]} under both' if _agree(verdicts) else parts}."

    ratios = (
        f"{words.times(np.median(g.ratios()))} {how}"
        for g, how in zip(groups.values(), _UNDER, strict=True)
    )
    each = {label: group.by_network() for label, group in groups.items()}
    rows = list(repeats.by_network())
    series = {label: [found[net].ratios() for net in rows] for label, found in each.items()}
    decided = [verdicts for verdicts in (large, few) if UNDECIDED not in verdicts]
    return Finding(
        claim,
        verdict(len(decided) == 2, not all(map(_agree, decided))),
        f"The Bayes bound's median ratio to the mean error is {words.listed(ratios)}. "
        f"{outcome(large, 'it overestimates by a large factor')} "
        f"{outcome(few, 'its half has very few exceptions')}",
        Picture(
            "vowels-samplings",
            "The Bayes bound's ratio to the mean error, under each sampling",
            f"{_DOTS}. Each is a median over the sizes.",
            partial(figures.draw_ratios, rows=rows, series=series),
        ),
    )


def _agree(verdicts: list[str]) -> bool:
    return len(set(verdicts)) == 1


def _bayes_ratios(run: CurveSet, vc_dim: int | None = None) -> Floats:
    """Return the Bayes bound's ratios to the mean errors, at `vc_dim` or each network's."""
    parts = [
        claims.ratios(
            bounds.bayes_mean(curve.sizes, vc_dim=vc_dim or curve.theory.vc_dim),
            run.summaries[name]["mean"],
        )
        for name, curve in run.curves.items()
    ]
    return np.concatenate(parts)


def separability(run: CurveSet) -> Finding:
    """Measure how the Bayes bound's ratio changes with the VC dimension of the targets."""
    X, y = load_vowels()
    has_plane = is_separable(Examples.stacked(X[None], y.astype(np.uint8)[None]))
    of_networks, least = _bayes_ratios(run), _bayes_ratios(run, _PLANES)
    groups = networks.by_network(run.names)
    series = {
        label: [
            np.median(_bayes_ratios(run.only(names), h), keepdims=True) for names in groups.values()
        ]
        for label, h in (("the network's VC dimension", None), (f"a plane's: {_PLANES}", _PLANES))
    }
    return Finding(
        "How much of the gap comes from using the network's VC dimension?",
        MEASURED,
        "This is the authors' own main doubt, for which they urge caution about their first claim. "
        "The bound needs the VC dimension of the class of targets, and they put the network's in "
        f"its place. {'One' if has_plane else 'No'} plane separates all {len(y):,} vowels, and "
        f"planes have a VC dimension of {_PLANES}. With that, the median ratio to the mean error "
        f"in the first repeat goes from {words.times(np.median(of_networks))} to "
        f"{words.times(np.median(least))}, and the mean is above the bound at "
        f"{(least < 1).mean():.0%} of the sizes.",
        Picture(
            "vowels-separability",
            "The Bayes bound's ratio to the mean error, for two VC dimensions",
            "A dot is a median over the sizes. The bound is no theorem about least squares with "
            "either dimension.",
            partial(figures.draw_ratios, rows=list(groups), series=series, mark=1),
        ),
        source=f"{AUTHORS}, section 5.2",
    )


def _change(fixed: Record, fresh: Record) -> Interval:
    """Return the relative change in mean error from fixed to fresh centres, over paired trials."""
    before, after = fixed.errors.mean(axis=1), fresh.errors.mean(axis=1)
    return Interval.of_mean((after - before) / max(before.mean(), 1e-300))


def _share_of_exceptions(run: CurveSet) -> float:
    """Return the share of all sizes at which the worst of 40 trials is above the halved bound."""
    curves = run.curves.values()
    return float(
        np.mean([claims.share_above_halved_bound(claims.worst_trials(c), c).mean() for c in curves])
    )


def centres_are_typical(run: CurveSet, pairs: Mapping[str, str]) -> Finding:
    """Judge whether this run's fixed centres give much the same curves as fresh centres do.

    Averaged over all draws of the centres, the two kinds have the same mean error.
    """
    changes = [_change(run.curves[fixed], run.curves[fresh]) for fixed, fresh in pairs.items()]
    means = [change.value for change in changes]
    share = _share_of_exceptions(run.only(pairs.values()))
    fixed, fresh = list(pairs.items())[int(np.argmax(np.abs(means)))]
    summaries = {"fixed centres": run.summaries[fixed], "fresh centres": run.summaries[fresh]}
    return Finding(
        "This run's centres are typical: fresh centres for each trial give much the same curves.",
        all_of(change.close_to(0) for change in changes),
        f"On the same samples, fresh centres change the mean error by between {min(means):+.0%} "
        f"and {max(means):+.0%}; within 25% counts as much the same. With them the worst trial is "
        f"above the halved Bayes bound at {words.percent(share)} of the sizes.",
        Picture(
            "vowels-centres",
            run.titles[fixed],
            "The mean error of the network that changes most, with its 95% interval.",
            partial(draw_means, summaries=summaries),
        ),
    )


def centres_listing(run: CurveSet, pairs: Mapping[str, str]) -> Listing:
    """Return a table of the error's mean and standard deviation with fixed and fresh centres."""
    rows = []
    for pair in pairs.items():
        averages = [
            run.summaries[name][column].mean() for column in ("mean", "sd") for name in pair
        ]
        _, mean, high = _change(*(run.curves[name] for name in pair))
        change = f"{mean:+.1%} ± {high - mean:.1%}" if np.isfinite(high) else f"{mean:+.1%}"
        rows.append([run.titles[pair[0]], *map(words.number, averages), change])
    header = ("curve", "mean, fixed", "mean, fresh", "sd, fixed", "sd, fresh", "change in the mean")
    return Listing(
        "Fixed and fresh centres", "Each figure is an average over the sizes.", header, rows
    )
