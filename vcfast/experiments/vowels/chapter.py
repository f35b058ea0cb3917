"""The claims and figures of Holden and Niranjan."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast.curve import summary
from vcfast.data import load_vowels
from vcfast.experiments import claims
from vcfast.report import style, words
from vcfast.report.content import (
    UNDECIDED,
    Chapter,
    Finding,
    Listing,
    Picture,
    Result,
    all_of,
    verdict,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Judge the paper's three claims, and compare fresh centres with fixed ones."""
    fixed = [result for result in results if not result.name.endswith("-fresh")]
    by_name = {result.name: result for result in results}
    pairs = [(r, by_name[f"{r.name}-fresh"]) for r in fixed if f"{r.name}-fresh" in by_name]
    pictures = [
        *(
            Picture(
                result.name,
                result.title,
                f"Errors on {result.record.settings['test_size']} test rows. Bars that reach 0 run "
                "off the logarithmic axis. Neither bound is proved for least squares.",
                partial(result.draw, bounds=["bayes_mean", "bayes_mean_half"], worst=True),
            )
            for result in results
        ),
        Picture(
            "vowels-data",
            "The vowels in the plane of the second and third formants",
            "The 1,216 rows, from the measurements of Peterson and Barney (1952).",
            _draw_data,
        ),
    ]
    findings = [_overestimates(fixed), _half_is_nearer(fixed), _samplings_agree(fixed)]
    chapter = Chapter(
        "The vowels",
        "Holden and Niranjan, “On the Practical Applicability of VC Dimension Bounds” (1994). "
        "Networks trained by least squares tell front vowels from back vowels by four frequencies.",
        results,
        [*findings, _fresh_centres(pairs)] if pairs else findings,
        pictures,
        [_centres_listing(pairs)] if pairs else [],
    )
    return [chapter]


def _ratios(results: Sequence[Result], column: str) -> np.ndarray:
    """Divide bayes_mean by a statistic, at every size of every curve."""
    return np.concatenate(
        [
            claims.ratios(
                r.of("bayes_mean")["value"].to_numpy(),
                claims.worst_trials(r).mean(axis=0) if column == "worst" else r.summary[column],
            )
            for r in results
        ]
    )


def _overestimates(results: Sequence[Result]) -> Finding:
    low, mean, high, worst = (_ratios(results, c) for c in (*claims.MEAN_INTERVAL, "worst"))
    enough = len(results[0].record.measured.errors) >= claims.PAPER_BATCH
    return Finding(
        "bayes_mean overestimates both the mean and the worst error by a large factor.",
        verdict(
            enough and min(np.median(low), np.median(worst)) >= claims.LOOSE,
            min(np.median(high), np.median(worst)) < claims.LOOSE,
        ),
        f"Over all curves and sizes, its median ratio is {claims.spread(mean)} to the mean and "
        f"{claims.spread(worst)} to the worst of {claims.PAPER_BATCH} trials. 2 or more counts as "
        "large." + ("" if enough else f" This run has fewer than {claims.PAPER_BATCH} trials."),
        results[0].name,
    )


def _half_is_nearer(results: Sequence[Result]) -> Finding:
    share, holds = claims.worst_above_halved_bound(results)
    full = np.median(_ratios(results, "mean"))
    half = np.median(np.concatenate([r.of("bayes_mean_half")["ratio"] for r in results]))
    nearer = max(half, 1 / half) <= max(full, 1 / full)
    most = max(results, key=lambda result: claims.worst_above_halved_bound([result])[0])
    return Finding(
        "bayes_mean_half is nearer, and bounds even the worst trial with very few exceptions.",
        all_of([holds, verdict(nearer, not nearer)]),
        f"Its median ratio to the mean is {words.times(half)}, against {words.times(full)}. The "
        f"worst of {claims.PAPER_BATCH} trials is above it at {words.percent(share)} of the sizes"
        + (f", most often in {most.name}" if share else "")
        + ". Up to 5% counts as very few.",
        most.name,
    )


def _samplings_agree(results: Sequence[Result]) -> Finding:
    claim = "Both ways of sampling lead to the same conclusions."
    groups = {
        how: [result for result in results if result.record.settings["sampling"] == how]
        for how in ("balanced", "replacement")
    }
    if not all(groups.values()):
        return Finding(claim, UNDECIDED, "This run has only one of the two samplings.")
    first, second = (
        (_overestimates(g).verdict, _half_is_nearer(g).verdict) for g in groups.values()
    )
    decided = UNDECIDED not in first + second
    parts = [
        f"{how}: the two claims above are {words.listed(verdicts)}, with a median ratio to the "
        f"mean of {words.times(float(np.median(_ratios(group, 'mean'))))} and exceptions at "
        f"{words.percent(claims.worst_above_halved_bound(group)[0])} of the sizes."
        for (how, group), verdicts in zip(groups.items(), (first, second), strict=True)
    ]
    return Finding(
        claim,
        verdict(decided and first == second, decided and first != second),
        " ".join(part.capitalize() for part in parts),
        groups["replacement"][0].name,
    )


def _change(fixed: Result, fresh: Result) -> tuple[float, float]:
    """Give the change in mean error over all sizes, as a share, with its paired 95% margin."""
    before, after = (result.record.measured.errors.mean(axis=1) for result in (fixed, fresh))
    change = (after - before) / max(before.mean(), 1e-300)
    return change.mean(), summary.half_interval(change.std(ddof=len(change) > 1), len(change))


def _fresh_centres(pairs: Sequence[tuple[Result, Result]]) -> Finding:
    changes = [_change(*pair) for pair in pairs]
    means = [mean for mean, _ in changes]
    share = claims.worst_above_halved_bound([fresh for _, fresh in pairs])[0]
    return Finding(
        "Fresh centres for each trial give much the same curves as fixed ones.",
        all_of(
            verdict(abs(mean) + margin <= claims.CLOSE, abs(mean) - margin > claims.CLOSE)
            for mean, margin in changes
        ),
        f"On the same samples, fresh centres change the mean error by between {min(means):+.0%} "
        f"and {max(means):+.0%}; within 25% counts as much the same. With them the worst trial is "
        f"above bayes_mean_half at {words.percent(share)} of the sizes.",
        pairs[int(np.argmax(np.abs(means)))][1].name,
    )


def _centres_listing(pairs: Sequence[tuple[Result, Result]]) -> Listing:
    rows = [
        [
            pair[0].name,
            *(words.number(r.summary[column].mean()) for column in ("mean", "sd") for r in pair),
            "{:+.1%} ± {:.1%}".format(*_change(*pair)),
        ]
        for pair in pairs
    ]
    header = ("curve", "mean, fixed", "mean, fresh", "sd, fixed", "sd, fresh", "change in the mean")
    return Listing(
        "Fixed and fresh centres", "Each figure is an average over the sizes.", header, rows
    )


def _draw_data(ax: Axes) -> None:
    X, y = load_vowels()
    ax.plot(*X[y == 1, 2:].T, "o", color=style.BLUE, markersize=2.5, label="front: iy, ih, eh, ae")
    ax.plot(
        *X[y == 0, 2:].T, "^", color=style.VERMILION, markersize=2.5, label="back: aa, ao, uh, uw"
    )
    style.finish(ax, "second formant, f2 (Hz)", "third formant, f3 (Hz)")
