"""The study of Holden and Niranjan: its curves, and its chapter."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import vcfast
from vcfast import exceptions
from vcfast._utils import checks
from vcfast.experiments import learners
from vcfast.experiments.study import CurveSpec, Notes, Setup, Study, chosen
from vcfast.experiments.vowels import claims, figures, networks, repeats
from vcfast.experiments.vowels.networks import (
    LEARNERS,
    LINEAR,
    NETWORKS,
    PAPERS_LEARNER,
    POPULATION,
    SAMPLINGS,
)
from vcfast.experiments.vowels.repeats import Repeats
from vcfast.problems import Problem
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import Chapter, Finding, Paper, Picture
from vcfast.sweeps import Sweep, SweepOptions
from vcfast.theory import Fact

TRIALS, SIZES = 40, range(50, 791, 20)
_TEST_ROWS = 350
#: These take minutes for one run, so they are repeated only on request.
SLOW_LEARNERS = ("gibbs", "bayes")
_PAPERS_CURVES = {networks.curve_name(net, how) for net in NETWORKS for how in SAMPLINGS}
_LEARNER_NAMES = {
    "LeastSquares": "least squares",
    "SVM": "the SVM",
    "Gibbs": "the Gibbs learner",
    "BayesOptimal": "the Bayes learner",
}


@dataclass(frozen=True, kw_only=True)
class Vowels(Study):
    """The study of Holden and Niranjan, on the vowels of Peterson and Barney.

    Parameters
    ----------
    networks : list of str
        Any of "poly1", "poly2", "poly4", "poly5", "imq15", "imq70" and "imq126". By default the
        paper's, which are all but the first.
    samplings : list of {"balanced", "replacement", "population"}
        How rows are drawn. "population" treats them as a whole distribution, as `Finite` does.
    learners : list of {"least-squares", "svm", "gibbs", "bayes"}
        The last three skip a network that does not separate the vowels.
    fresh_centres : bool
        Also run each radial network with new centres for every trial.
    repeats : int, optional
        Runs of the whole study, on which the verdicts rest. By default 6, or 24 where they
        disagree; 1 for "gibbs" and "bayes".
    """

    networks: Sequence[str] = NETWORKS
    samplings: Sequence[str] = tuple(SAMPLINGS)
    learners: Sequence[str] = (PAPERS_LEARNER,)
    fresh_centres: bool = False
    repeats: int | None = None

    def setup(self, options: SweepOptions) -> Setup:
        """Return a curve for each learner, network and sampling, and a follow-up of repeats."""
        nets = chosen("networks", self.networks, (LINEAR, *NETWORKS))
        names = chosen("learners", self.learners, LEARNERS)
        count = None if self.repeats is None else checks.whole("repeats", self.repeats, 1, 1000)
        if self.fresh_centres and not (
            any(map(networks.is_radial, nets)) and PAPERS_LEARNER in names
        ):
            raise ValueError(
                "fresh centres need least squares, and a network that has centres, such as imq70"
            )
        X, y = vcfast.load_vowels()
        population = vcfast.Finite(X, y)
        problems = {
            how: population
            if how == POPULATION
            else vcfast.Table(X, y, test_size=_TEST_ROWS, sampling=how)
            for how in chosen("samplings", self.samplings, (*SAMPLINGS, POPULATION))
        }
        separates = cache(partial(_separates, population))

        curves, repeated = [], []
        for name, network in itertools.product(names, nets):
            allows = _any_seed if name == PAPERS_LEARNER else partial(separates, network)
            if not allows(options.seed):
                exceptions.warn(f"{network} does not separate the vowels, as {name} needs")
                continue
            fixed = []
            for how, problem in problems.items():
                fixed.append(_curve(network, name, how, problem, fresh=False))
                curves.append(fixed[-1])
                if self.fresh_centres and networks.is_radial(network) and name == PAPERS_LEARNER:
                    curves.append(_curve(network, name, how, problem, fresh=True))
            repeated.append(repeats.Network(fixed, allows, name in SLOW_LEARNERS))
        if not curves:
            raise ValueError(
                "no network here separates the vowels: add one that does, such as poly2"
            )
        return Setup(curves, follow_ups=[partial(repeats.measure, options, count, repeated)])

    @staticmethod
    def chapters(run: CurveSet, notes: Notes) -> list[Chapter]:
        """Return a chapter that judges the claims on the paper's curves, then on any others."""
        of_paper = run.only(name for name in run.names if name in _PAPERS_CURVES)
        pairs = {
            name: fresh
            for name, fresh in networks.WITH_FRESH_CENTRES.items()
            if fresh in run.curves
        }
        findings = []
        if of_paper.curves:
            repeated, source = Repeats(of_paper, notes), f"{claims.AUTHORS}, section 4"
            for judge in (claims.overestimates, claims.half_is_nearer, claims.samplings_agree):
                findings.append(replace(judge(repeated), source=source, is_of_paper=True))
            findings.append(claims.separability(of_paper))
        if pairs:
            findings.append(claims.centres_are_typical(run, pairs))
        others = run.only(
            name for name in run.names if name not in {*of_paper.names, *pairs.values()}
        )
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
            f"{claims.AUTHORS}, “On the Practical Applicability of VC Dimension Bounds” (1994). "
            "Networks of polynomials, or of radial functions (inverse multiquadrics), tell front "
            "vowels from back vowels by four frequencies. The paper trains them by least "
            "squares. Its claims are in our words. A verdict allows for the sampling error of "
            "the trials and of the radial networks' centres, at 95% confidence, by repeating the "
            "whole study with new ones. The curves and tables on this page are those of the "
            "first repeat.",
            [*findings, *_beyond_the_paper(others, notes)],
            pictures,
            [claims.centres_listing(run, pairs)] if pairs else [],
            paper=Paper(claims.AUTHORS, "on the vowels", run.names),
        )
        return [chapter]


def _any_seed(seed: int) -> bool:
    return True


def _separates(population: vcfast.Finite, network: str, seed: int) -> bool:
    svm = vcfast.SVM(basis=learners.read_basis(network))
    record = Sweep(population, svm, SweepOptions(sizes=[1], trials=1, seed=seed)).record
    return Fact.TARGET_IN_CLASS in record.theory.facts


def _curve(network: str, name: str, how: str, problem: Problem, fresh: bool) -> CurveSpec:
    basis = learners.read_basis(network, fresh)
    weights = networks.weights(network)
    if isinstance(basis, vcfast.Polynomial):
        kind, vc_dim = f"Degree-{basis.degree} polynomial", None
    else:  # the paper takes one less than the theorems do
        kind, vc_dim = "Inverse multiquadrics", None if how == POPULATION else weights - 1
    learner_title, learner = learners.LEARNERS[name]
    parts = [kind, f"{weights} weights", SAMPLINGS.get(how, how)]
    parts += [learner_title] * (name != PAPERS_LEARNER) + ["fresh centres"] * fresh
    title = ", ".join(parts)
    options: dict[str, Any] = {"targets": "01"} if name == PAPERS_LEARNER else {}
    name = networks.curve_name(network, how, fresh, name)
    return CurveSpec(name, title, problem, learner(basis=basis, **options), SIZES, TRIALS, vc_dim)


def _picture(run: CurveSet, name: str) -> Picture:
    settings = run.curves[name].settings
    if settings["sampling"] == POPULATION:
        errors = "True errors over all the rows, from which the examples are drawn independently."
    else:
        errors = f"Errors on {settings['test_size']} test rows."
    draw = partial(run.draw, name, ["bayes_mean", "bayes_mean_half"], worst=True)
    return Picture(name, run.titles[name], f"{errors} A bar that reaches 0 ends at the foot.", draw)


def _beyond_the_paper(run: CurveSet, notes: dict[str, Any]) -> Iterator[Finding]:
    """Judge the claims about the bounds for other learners, other draws, and the linear network."""
    groups: dict[str, list[str]] = {}
    for name, curve in run.curves.items():
        rows = "the population" if curve.settings["sampling"] == POPULATION else "held-out rows"
        linear = ", with the linear network" if networks.NETWORK_OF[name] == LINEAR else ""
        setting = f"For {_LEARNER_NAMES[curve.settings['learner']]} on {rows}{linear}"
        groups.setdefault(setting, []).append(name)
    for i, (setting, names) in enumerate(groups.items(), start=2):
        for judge in (claims.overestimates, claims.half_is_nearer):
            found = judge(Repeats(run.only(names), notes), f"-{i}")
            yield replace(found, claim=f"{setting}, {found.claim[0].lower()}{found.claim[1:]}")
