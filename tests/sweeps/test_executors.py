"""Blocks on other executors, and on a real Dask cluster on the loopback address."""

import multiprocessing
import os
import pickle
import threading
import time
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from sklearn.svm import LinearSVC

import vcfast
from vcfast.sweeps.job import Job

pytestmark = pytest.mark.slow
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def work(vowels):
    return vcfast.Table(*vowels), vcfast.LeastSquares(basis=vcfast.Polynomial(5)), [100, 300, 900]


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
        Client(cluster) as c,
    ):
        yield c


class Watched(ProcessPoolExecutor):
    """Counts the copies of the job that are sent, and the tasks in flight."""

    def __init__(self):
        super().__init__(2, multiprocessing.get_context("spawn"))
        self.futures, self.most, self.copies, self.largest_other = [], 0, 0, 0

    def submit(self, function, *arguments):
        if any(isinstance(argument, Job) for argument in arguments):
            self.copies += 1
        else:
            self.largest_other = max(self.largest_other, len(pickle.dumps(arguments)))
        self.futures.append(super().submit(function, *arguments))
        self.most = max(self.most, sum(not future.done() for future in self.futures))
        return self.futures[-1]


def test_a_process_pool_gets_the_table_rarely_and_few_tasks_at_a_time(work):
    with Watched() as pool:
        curve = vcfast.sweep(*work, 1500, executor=pool)
    assert_array_equal(curve.errors, vcfast.sweep(*work, 1500).errors)
    assert pool.most <= 4 and pool.largest_other < 1000
    assert pool.copies <= 6 < len(pool.futures) / 2


def test_a_thread_pool_is_used_and_left_open(work):
    with ThreadPoolExecutor(3) as pool:
        errors = vcfast.sweep(*work, 30, executor=pool).errors
        assert_array_equal(errors, pool.submit(vcfast.sweep, *work, 30).result().errors)


def test_a_cluster_survives_a_killed_worker(client, work, tmp_path):
    victim, journal = next(iter(client.run(os.getpid).values())), tmp_path / "blocks.bin"
    size_at_death = []

    def kill():
        while not (journal.exists() and journal.stat().st_size > 5000):
            time.sleep(0.005)
        psutil.Process(victim).kill()
        size_at_death.append(journal.stat().st_size)

    threading.Thread(target=kill, daemon=True).start()
    curve = vcfast.sweep(*work, 2000, executor=client, checkpoint=tmp_path)
    assert size_at_death[0] < journal.stat().st_size / 2
    assert_array_equal(curve.errors, vcfast.sweep(*work, 2000).errors)


def test_a_workers_error_arrives_as_it_is(client):
    with pytest.raises(vcfast.NotSeparableError, match="trial 0 is not separable"):
        vcfast.sweep(vcfast.UnitSquare(noise=0.4), vcfast.SVM(), [99], executor=client)


def test_workers_that_join_a_cluster_are_used(work, tmp_path):
    def hold(y, said):
        """Wait until three blocks run at once, which takes more than two in flight."""
        (tmp_path / str(threading.get_ident())).touch()
        time.sleep(0.3 * (len(list(tmp_path.iterdir())) < 3))
        return len(list(tmp_path.iterdir()))

    metric = vcfast.Metric("threads", hold, needs="labels", higher_is_better=True)
    with (
        LocalCluster(n_workers=0, threads_per_worker=4, **LOOPBACK) as cluster,
        Client(cluster) as client,
    ):
        threading.Timer(0.5, cluster.scale, [1]).start()
        curve = vcfast.sweep(*work[:2], [100], 8, executor=client, metrics=metric)
    assert curve.values("threads").max() >= 3


@pytest.mark.filterwarnings("ignore:.*reached their cap")
@pytest.mark.parametrize("kind", ["threads", "dask"])
def test_threads_give_an_estimators_serial_numbers_and_keep_the_filters(kind, rng):
    X = rng.normal(size=(1500, 20))
    table = vcfast.Table(X, X[:, 0] + 2 * rng.normal(size=1500) > 0)
    work = table, LinearSVC(dual=True, C=10, max_iter=40), [1000], 24
    with ExitStack() as stack:
        if kind == "threads":
            executor = stack.enter_context(ThreadPoolExecutor(4))
        else:
            cluster = stack.enter_context(
                LocalCluster(n_workers=1, threads_per_worker=4, **LOOPBACK)
            )
            executor = stack.enter_context(Client(cluster))
        before = list(warnings.filters), warnings.showwarning
        threaded = vcfast.sweep(*work, executor=executor)
        assert (warnings.filters, warnings.showwarning) == before
    assert_array_equal(threaded.errors, vcfast.sweep(*work, n_jobs=1).errors)
    assert threaded.unfinished.all()


def test_the_scheduler_option(client, cli, ran):
    cli("square --learner svm --out here")
    ran.clear()
    cli("square --learner svm --out there --scheduler", client.scheduler.address)
    assert set(ran) == {0}  # only the sample that is drawn was fitted in this process
    here, there = (vcfast.load(f"{name}/curves/square-svm.npz") for name in ("here", "there"))
    assert_array_equal(here.errors, there.errors)
