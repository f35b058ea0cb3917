"""The chapter on Holden and Niranjan."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from vcfast.experiments.vowels import centres, claims, doubt, figures, networks
from vcfast.experiments.vowels.options import LINEAR, NETWORKS, POPULATION, SAMPLINGS
from vcfast.experiments.vowels.repeats import Repeats
from vcfast.report.curve_set import Run
from vcfast.report.page import Chapter, Finding, Picture, Study

_AUTHORS = "Holden and Niranjan"
_PAPERS_CURVES = {networks.curve_name(net, how) for net in NETWORKS for how in SAMPLINGS}
_LEARNERS = {
    "LeastSquares": "least squares",
    "SVM": "the SVM",
    "Gibbs": "the Gibbs learner",
    "BayesOptimal": "the Bayes learner",
}


def chapters(run: Run, notes: dict[str, Any]) -> list[Chapter]:
    """Judge the paper's claims on its own curves, and then on any others."""
    own = run.only(name for name in run.names if name in _PAPERS_CURVES)
    pairs = {name: fresh for name, fresh in networks.TWINS.items() if fresh in run.curves}
    findings = []
    if own.curves:
        repeats = Repeats(own, notes)
        for judge in (claims.overestimates, claims.half_is_nearer, claims.samplings_agree):
            findings.append(replace(judge(repeats), section="section 4", is_of_paper=True))
        findings.append(doubt.separability(own))
    if pairs:
        findings.append(centres.are_typical(run, pairs))
    others = run.only(name for name in run.names if name not in {*own.names, *pairs.values()})
    pictures = [
        Picture(
            "vowels-data",
            "The vowels in the plane of the second and third formants",
            "The 1,216 rows, from the measurements of Peterson and Barney (1952).",
            figures.draw_data,
        ),
        *(_picture(run, name) for name in run.names),
    ]
    chapter = Chapter(
        "The vowels",
        f"{_AUTHORS}, “On the Practical Applicability of VC Dimension Bounds” (1994). Networks "
        "of polynomials, or of radial functions (inverse multiquadrics), tell front vowels from "
        "back vowels by four frequencies. The paper trains them by least squares. Its claims are "
        "in our words. A verdict allows for the luck of the trials and of the radial networks' "
        "centres, at 95% confidence, by repeating the whole study with new ones. The curves and "
        "tables on this page are those of the first repeat.",
        [*findings, *_beyond_the_paper(others, notes)],
        pictures,
        [centres.listing(run, pairs)] if pairs else [],
        study=Study(_AUTHORS, "on the vowels", run.names),
    )
    return [chapter]


def _picture(run: Run, name: str) -> Picture:
    settings = run.curves[name].settings
    if settings["sampling"] == POPULATION:
        errors = "True errors over all the rows, from which the examples are drawn independently."
    else:
        errors = f"Errors on {settings['test_size']} test rows."
    draw = partial(run.draw, name, ["bayes_mean", "bayes_mean_half"], worst=True)
    return Picture(name, run.titles[name], f"{errors} A bar that reaches 0 ends at the foot.", draw)


def _beyond_the_paper(run: Run, notes: dict[str, Any]) -> Iterator[Finding]:
    """Judge the claims about the bounds for other learners, other draws, and the linear network."""
    groups: dict[str, list[str]] = {}
    for name, curve in run.curves.items():
        rows = "the population" if curve.settings["sampling"] == POPULATION else "held-out rows"
        linear = ", with the linear network" if networks.NETWORK_OF[name] == LINEAR else ""
        setting = f"For {_LEARNERS[curve.settings['learner']]} on {rows}{linear}"
        groups.setdefault(setting, []).append(name)
    for i, (setting, names) in enumerate(groups.items(), start=2):
        for judge in (claims.overestimates, claims.half_is_nearer):
            found = judge(Repeats(run.only(names), notes), f"-{i}")
            yield replace(found, claim=f"{setting}, {found.claim[0].lower()}{found.claim[1:]}")
