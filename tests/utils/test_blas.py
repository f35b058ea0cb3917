"""BLAS runs on one thread in every worker, and is left as it was."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import vcfast
from vcfast._utils import blas


def limits():
    return {library["num_threads"] for library in blas._libraries().info()}


class Held(vcfast.SVM):
    """It waits within its fit, and then notes how many threads BLAS has."""

    theory = vcfast.SVM.theory

    def __init__(self, count):
        self.count, self.seen = count, []
        self.entered, self.may_leave = threading.Event(), threading.Event()

    def fit(self, train, sizes, streams):
        self.entered.set()
        assert self.may_leave.wait(60)
        self.seen.append(self.count())
        return super().fit(train, sizes, streams)


def overlapping_sweeps(count):
    """Run two sweeps, of which the first to begin is the first to end. Give what their fits saw."""
    learners = Held(count), Held(count)
    with ThreadPoolExecutor(2) as callers:
        sweeps = []
        for learner in learners:
            sweeps.append(callers.submit(vcfast.sweep, vcfast.UnitSquare(), learner, [9], 4))
            assert learner.entered.wait(60)
        for learner, sweep in zip(learners, sweeps, strict=True):
            learner.may_leave.set()
            sweep.result()
    return [seen for learner in learners for seen in learner.seen]


def test_two_sweeps_that_overlap_leave_the_limit_as_it_was():
    if (before := limits()) == {1}:
        pytest.skip("BLAS has one thread here anyway")
    assert all(seen == {1} for seen in overlapping_sweeps(limits))
    assert limits() == before


class LimitOfEachThread(threading.local):
    """Stands for MKL, or OpenBLAS with OpenMP."""

    threads = 8

    @contextmanager
    def limit(self, limits):
        before, self.threads = self.threads, limits
        yield
        self.threads = before


def test_a_limit_that_belongs_to_a_thread_is_set_in_each_worker(monkeypatch):
    library = LimitOfEachThread()
    monkeypatch.setattr(blas, "_libraries", lambda: library)
    assert set(overlapping_sweeps(lambda: library.threads)) == {1}
    with ThreadPoolExecutor(1) as pool:
        vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [9], executor=pool)
        assert pool.submit(lambda: library.threads).result() == library.threads == 8
