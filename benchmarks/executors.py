"""Measure what each kind of worker costs: for a sweep, for a block, and over a long run."""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

import vcfast
from vcfast.sweeps import SweepOptions
from vcfast.sweeps.job import Job
from vcfast.sweeps.workers import Workers, dispatch

from .workloads import VOWEL_SIZES

WORKERS = 2


def timed(run, *arguments, **options):
    start = time.perf_counter()
    result = run(*arguments, **options)
    return time.perf_counter() - start, result


def block_seconds(executor, blocks):
    """Hand out blocks that hold next to no work, and give the time that each takes a worker."""
    job = Job(vcfast.UnitSquare(), vcfast.SVM(), SweepOptions(sizes=[2]))
    with mock.patch.object(dispatch._Blocks, "_next_round", lambda _: [1]):
        seconds, _ = timed(Workers(job, executor, WORKERS).run, [range(blocks)], lambda *_: None)
    return WORKERS * seconds / blocks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a check, not a measure")
    trials, blocks = (50, 20) if parser.parse_args().quick else (10_000, 1000)
    table = vcfast.Table(*vcfast.load_vowels(), test_size=350)
    learner = vcfast.LeastSquares(basis=vcfast.Polynomial(5))

    def errors(trials, executor):
        options = {"n_jobs": WORKERS, "executor": executor}
        return vcfast.sweep(table, learner, VOWEL_SIZES, trials, **options).errors

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as processes,
        LocalCluster(n_workers=WORKERS, threads_per_worker=1, **loopback) as cluster,
        Client(cluster) as client,
    ):
        print("| workers | first sweep | later sweep | each block | long sweep | to threads |")
        print("|---|--:|--:|--:|--:|--:|")
        base = None
        for name, executor in {"threads": None, "processes": processes, "Dask": client}.items():
            first, later = (timed(errors, 4, executor)[0] for _ in range(2))
            long, result = timed(errors, trials, executor)
            base = base or (long, result)
            assert_array_equal(result, base[1])
            print(
                f"| {name} | {first:.2f} s | {later:.2f} s "
                f"| {1e3 * block_seconds(executor, blocks):.2f} ms "
                f"| {long:.1f} s | {long / base[0]:.2f}× |"
            )


if __name__ == "__main__":
    main()
