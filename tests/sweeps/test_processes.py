"""Local worker processes, tried with real ones that are forked, killed and left with old code."""

import importlib
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
import types
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal
from sklearn.naive_bayes import GaussianNB
from terminals import APART, interrupt, posix_only, press_ctrl_c, was_ended_by

import vcfast
from vcfast._utils import files, machine
from vcfast.report import figures
from vcfast.sweeps.workers import worker_count

pytestmark = pytest.mark.slow
TABLE = vcfast.Table(*vcfast.load_vowels())
PROCESS = vcfast.Metric("pid", lambda *_: os.getpid(), needs="labels", higher_is_better=True)


def errors(model=None, trials=6, **options):
    return vcfast.sweep(TABLE, model or GaussianNB(), [20], trials, **options).errors


def workers():
    """Run a sweep that keeps both of two processes busy, and give their numbers."""

    class Slow(GaussianNB):
        def fit(self, X, y):
            time.sleep(0.02)
            return super().fit(X, y)

    seen = set()
    while len(seen) < 2:
        curve = vcfast.sweep(TABLE, Slow(), [20], 6, n_jobs=2, metrics=PROCESS)
        seen = set(curve.values("pid").ravel().astype(int).tolist())
    return seen


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def script(tmp_path):
    started = []

    def start(code):
        header = (
            "import os, time, vcfast\nfrom sklearn.naive_bayes import GaussianNB\n"
            "table = vcfast.Table(*vcfast.load_vowels())\n"
        )
        command = [sys.executable, "-c", header + textwrap.dedent(code)]
        temporary = os.environ | {"TMPDIR": str(tmp_path)}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=temporary, **APART))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_processes_are_kept_and_a_dead_one_is_replaced():
    first = workers()
    assert workers() == first
    psutil.Process(min(first)).kill()
    assert_array_equal(errors(n_jobs=2), errors(n_jobs=1))
    assert min(first) not in workers()


def test_a_fit_that_ends_its_process_is_an_error_and_spoils_no_later_sweep():
    class Fatal(GaussianNB):
        def fit(self, X, y):
            os._exit(0)

    with pytest.raises(BrokenExecutor):
        errors(Fatal(), n_jobs=2)
    assert_array_equal(errors(n_jobs=2), errors(n_jobs=1))


@pytest.fixture
def rewrite(tmp_path, monkeypatch):
    """Write the user's modules, reload them, and give their estimator."""
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_model.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Mine(GaussianNB):\n"
        "    def predict(self, X):\n"
        "        import my_helper\n"
        "        return my_helper.change(super().predict(X))\n"
    )

    def write(expression):
        (tmp_path / "my_helper.py").write_text(f"def change(said): return {expression}")
        importlib.invalidate_caches()
        return importlib.reload(importlib.import_module("my_model")).Mine()

    yield write
    del sys.modules["my_model"]


def test_an_edited_module_is_loaded_afresh(rewrite, ran):
    right = errors(rewrite("said"), n_jobs=2)
    np.testing.assert_allclose(errors(rewrite("1 - said"), n_jobs=2), 1 - right)
    assert not ran


@pytest.mark.parametrize("change", ["an edit", "a global"])
def test_workers_never_run_other_code_than_this_process_holds(tmp_path, monkeypatch, change):
    monkeypatch.syspath_prepend(tmp_path)
    source = (
        "from sklearn.naive_bayes import GaussianNB\n"
        "FLIP = 0\n"
        "class Mine(GaussianNB):\n"
        "    def predict(self, X): return super().predict(X) ^ FLIP\n"
    )
    (tmp_path / "flipping.py").write_text(source)
    module = importlib.import_module("flipping")
    monkeypatch.setitem(sys.modules, "flipping", sys.modules.pop("flipping"))
    if change == "an edit":
        (tmp_path / "flipping.py").write_text(source.replace("= 0", "= True"))
    else:
        module.FLIP = 1
    with pytest.warns(UserWarning, match=r"runs in this process.* flipping\.FLIP"):
        found = errors(module.Mine(), n_jobs=2)
    assert_array_equal(found, errors(module.Mine(), n_jobs=1))


def test_code_that_a_worker_cannot_load_runs_here(monkeypatch):
    monkeypatch.setitem(sys.modules, "fileless", module := types.ModuleType("fileless"))
    exec("from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass", vars(module))
    with pytest.warns(UserWarning, match="runs in this process.*fileless"):
        found = errors(module.Mine(), n_jobs=2)
    assert_array_equal(found, errors(module.Mine(), n_jobs=1))


def test_a_users_executor_with_old_code_is_refused(rewrite):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        errors(rewrite("said"), executor=pool)
        with pytest.raises(BrokenExecutor, match="other code of yours"):
            errors(rewrite("1 - said"), executor=pool)


def test_a_sweep_that_fails_leaves_another_threads_alone(tmp_path):
    class Patient(GaussianNB):
        def fit(self, X, y):
            (tmp_path / "begun").touch()
            while not (tmp_path / "failed").exists():
                time.sleep(0.01)
            return super().fit(X, y)

    with ThreadPoolExecutor(1) as thread:
        healthy = thread.submit(errors, Patient(), n_jobs=2)
        until((tmp_path / "begun").exists)
        try:
            with pytest.raises(ValueError, match="failed in trial 0"):
                errors(GaussianNB(var_smoothing=-1), n_jobs=2)
        finally:
            (tmp_path / "failed").touch()
        assert_array_equal(healthy.result(), errors(n_jobs=1))


@posix_only
def test_a_sweep_runs_in_a_forked_child_a_pool_and_a_joblib_loop(script):
    process = script("""
        import joblib, multiprocessing
        def total(_=None):
            return vcfast.sweep(table, GaussianNB(), [20], 6, n_jobs=2).errors.sum()
        def check():
            assert total() == expected
        expected, fork = total(), multiprocessing.get_context("fork")
        (child := fork.Process(target=check)).start()
        child.join(50)  # less than the time for which idle workers wait
        assert child.exitcode == 0
        with fork.Pool(1) as pool:
            assert pool.apply(total) == expected
        assert joblib.Parallel(2, "threading")(map(joblib.delayed(total), "ab")) == [expected] * 2
        check()
    """)
    assert process.wait(120) == 0


def test_a_sweep_runs_within_a_fit():
    class Curious(GaussianNB):
        def fit(self, X, y):
            inner = vcfast.sweep(vcfast.Table(X, y), GaussianNB(), [15], 2, metrics=PROCESS)
            assert (inner.values("pid") == os.getpid()).all()
            return super().fit(X, y)

    assert_array_equal(errors(Curious(), 2, n_jobs=1), errors(trials=2, n_jobs=1))


GREEDY = """
    class Greedy(GaussianNB):
        def fit(self, X, y):
            open(f"{os.getpid()}.pid", "w").close()
            sum(range(10**12))  # it never lets go of the GIL
    vcfast.sweep(table, Greedy(), [20], n_jobs=2)
"""


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_workers_that_hold_the_gil_end_with_their_parent_and_leave_no_file(script, tmp_path, how):
    process = script(GREEDY)
    until(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
    assert list(tmp_path.glob("vcfast-*"))
    if how == "SIGKILL":
        process.kill()
    else:
        press_ctrl_c(process)
    assert was_ended_by(how, process.wait(60))
    until(lambda: all(has_ended(int(path.stem)) for path in tmp_path.glob("*.pid")))
    until(lambda: not list(tmp_path.glob("vcfast-*")))


def test_a_fit_that_ctrl_c_left_behind_does_not_hold_up_the_next_sweep():
    release = threading.Event()

    class Stuck(GaussianNB):
        def fit(self, X, y):
            interrupt()
            release.wait(60)
            return super().fit(X, y)

    expected = errors(n_jobs=1)
    with pytest.raises(KeyboardInterrupt):
        errors(Stuck(), n_jobs=1)
    curve = vcfast.sweep(TABLE, GaussianNB(), [20], 6, n_jobs=1, metrics=PROCESS)
    release.set()
    assert os.getpid() not in curve.values("pid")
    assert_array_equal(curve.errors, expected)
    assert_array_equal(errors(executor=ThreadPoolExecutor(1)), expected)  # it waits its turn


def test_the_table_reaches_each_process_once(tmp_path):
    class Counted(vcfast.Table):
        def __setstate__(self, state):
            with (tmp_path / str(os.getpid())).open("a") as file:
                file.write(".")
            vars(self).update(state)

    vcfast.sweep(Counted(*vcfast.load_vowels()), GaussianNB(), [20], 500, n_jobs=2)
    assert {path.read_text() for path in tmp_path.iterdir()} == {"."}


def test_what_cannot_travel_is_refused_with_a_remedy():
    lock = threading.Lock()

    class Rooted(GaussianNB):
        def fit(self, X, y):
            with lock:
                return super().fit(X, y)

    with pytest.raises(ValueError, match="so pass n_jobs=1"):
        errors(Rooted(), n_jobs=2)
    assert_array_equal(errors(Rooted(), n_jobs=1), errors(n_jobs=1))


def test_the_cores_are_those_that_joblib_counts(monkeypatch):
    assert worker_count(-1) == joblib.cpu_count()
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert (worker_count(-1), worker_count(3)) == (1, 3)


@pytest.mark.parametrize(
    ("membership", "folder", "names"),
    [
        ("0::/outside/the/container", "", "memory.max memory.current inactive_file"),
        ("0::/jobs/mine", "jobs", "memory.max memory.current inactive_file"),
        (
            "1:cpu:/\n4:memory:/mine",
            "memory/mine",
            "memory.limit_in_bytes memory.usage_in_bytes total_inactive_file",
        ),
    ],
)
def test_a_containers_memory_limit_is_honoured(tmp_path, monkeypatch, membership, folder, names):
    limit, used, cache = names.split()
    (group := tmp_path / folder).mkdir(parents=True, exist_ok=True)
    (tmp_path / "membership").write_text(membership)
    for name, text in [(limit, 2**29), (used, 2**28), ("memory.stat", f"a 1\n{cache} {2**26}")]:
        (group / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    with pytest.raises(ValueError, match=r"1\.0 GiB of memory, and 0\.3 GiB is free"):
        vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [5], 10**8)
    (group / limit).write_text("max\n")
    assert machine.free_memory() > 2**29


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux draws in other processes")
def test_a_process_that_dies_while_drawing_is_an_error_and_the_curves_are_kept(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(figures, "_draw", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        message = cli("papers --trials 3 --sizes 140 --jobs 2 --out run", status=1)
    assert "draws figures died" in message and "--resume" in message
    assert len(list(Path("run/curves").iterdir())) == 14


@posix_only
def test_a_lock_on_a_file_that_was_just_removed_does_not_count(tmp_path, monkeypatch):
    """One run lets go after a second has opened the file, and a third then takes a new one."""
    import fcntl

    flock, first, third = fcntl.flock, files.locked(tmp_path), files.locked(tmp_path)
    first.__enter__()

    def overtaken(*arguments):
        monkeypatch.setattr(fcntl, "flock", flock)
        first.__exit__(None, None, None)
        third.__enter__()
        flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", overtaken)
    with pytest.raises(ValueError, match="in use by another run"), files.locked(tmp_path):
        pass
    third.__exit__(None, None, None)
    assert not list(tmp_path.iterdir())
