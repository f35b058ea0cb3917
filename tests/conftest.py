import gc
import os
import shlex
import signal

import hypothesis
import matplotlib
import numpy as np
import pytest

import vcfast
from vcfast.cli import main
from vcfast.report import figures
from vcfast.sweeps.job import Job

# A shell starts background jobs with SIGINT ignored, and the tests of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
matplotlib.use("agg")
# In each process that the tests start, idle BLAS threads would spin on the other tests' cores.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--redraw", action="store_true", help="renew the figures in docs/figures")


def pytest_collection_finish():
    gc.freeze()  # so that no collection walks the libraries again


def pytest_pyfunc_call():
    # Worker processes take seconds to start, and are kept only in an unchanged environment.
    os.environ.pop("PYTEST_CURRENT_TEST", None)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder; check its status, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, *words, status=0):
        code = main([*shlex.split(line), *map(str, words)])
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else out + err

    return run


@pytest.fixture
def undrawn(monkeypatch):
    """Leave the figures empty. They are most of a small command's time."""
    monkeypatch.setattr(
        figures, "draw_all", lambda pictures, *_, **__: [{"png": b""}] * len(pictures)
    )


@pytest.fixture
def ran(monkeypatch):
    """Record the trials that are run in this process."""
    trials, run = [], Job.run
    monkeypatch.setattr(Job, "run", lambda job, block: trials.extend(block) or run(job, block))
    return trials


@pytest.fixture(scope="session")
def vowels():
    return vcfast.load_vowels()


@pytest.fixture(scope="session")
def svm_curve():
    return vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), range(10, 151, 10), 20_000)
