"""The facts that hold of one problem with one learner, and the declared ones that are false."""

from collections.abc import Callable
from dataclasses import replace

from vcfast.curve.record import Record
from vcfast.learners import Learner
from vcfast.learners.svm import is_separable
from vcfast.problems.distribution import Distribution
from vcfast.problems.finite import Finite
from vcfast.samples import Examples
from vcfast.sweeps.batch import Features
from vcfast.theory import Fact, Theory, known_facts

#: The number of examples on which declarations about the labels are tested.
_EVIDENCE = 2048
_OF_LABELS = frozenset({Fact.CLEAN_LABELS, Fact.HALFSPACE_TARGET, Fact.TARGET_IN_CLASS})


def joint_theory(
    theory: Theory, learner: Learner, features: Features, draw: Callable[[int, int], Examples]
) -> Theory:
    """Return a learner's theory, plus what the problem states and what its examples show."""
    problem = features.problem
    theory = theory.plus(*known_facts(problem.facts))
    if isinstance(problem, Distribution):
        theory = theory.declaring(*problem.declared).contradicting(*problem.contradicted)
    population = None
    if isinstance(problem, Finite) and problem.is_exact_for(theory):
        population = problem.population()
    if problem.n_classes > 2 or not (population or theory.declared & _OF_LABELS):
        return theory
    examples = (population or draw(0, min(_EVIDENCE, problem.max_size or _EVIDENCE))).as_numbers()
    if examples is None:
        return theory

    is_clean, has_member = _is_function(examples), None
    if features.basis is None or not features.basis.fresh:  # or each trial has another class
        has_member = _has_member(theory, learner, features.of_examples(range(1), examples))
    if learner.needs.population and not has_member:
        raise ValueError(f"no concept of {type(learner).__name__} gives the problem's labels")
    if population and (is_clean or has_member):
        theory = theory.plus(Fact.CLEAN_LABELS, *([Fact.TARGET_IN_CLASS] if has_member else []))
    if not (is_clean or has_member):
        theory = theory.contradicting(Fact.CLEAN_LABELS)
    if Fact.HALFSPACE_TARGET in theory.declared and not is_separable(examples):
        theory = theory.contradicting(Fact.HALFSPACE_TARGET)
    has_no_noise = not theory.facts.isdisjoint({Fact.CLEAN_LABELS, Fact.HALFSPACE_TARGET})
    if has_member is False and has_no_noise and Fact.TARGET_IN_CLASS in theory.facts:
        theory = theory.contradicting(*_OF_LABELS)  # they cannot all hold
    return theory


def _is_function(examples: Examples) -> bool:
    """Return whether identical inputs always have the same label."""
    X, y = examples.of_trial(0)
    X += 0.0  # -0.0 has other bytes
    return {row.tobytes() for row in X[y == 0]}.isdisjoint(row.tobytes() for row in X[y == 1])


def _has_member(theory: Theory, learner: Learner, examples: Examples) -> bool | None:
    """Return whether a member of the learner's class gives the labels; None if unknown."""
    if theory.is_linear:
        return is_separable(examples)
    proved = theory.facts - theory.declared
    if Fact.HAS_HALFSPACES in proved and learner.basis is None and is_separable(examples):
        return True
    return None if Fact.UNPROVED in theory.facts else learner.realizes(examples)


def checked_by_results(record: Record) -> Record:
    """Return the record, with a declared consistency contradicted if a fit has training errors."""
    if Fact.CONSISTENT not in record.theory.declared or not record.columns["mistakes"].any():
        return record
    return replace(record, theory=record.theory.contradicting(Fact.CONSISTENT))
