"""Checkpoints, tried with real processes that are interrupted, killed and starved of disk."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal
from terminals import APART, paste, posix_only, press_ctrl_c, was_ended_by

import vcfast

pytestmark = pytest.mark.usefixtures("undrawn")
TRIALS = 200_000
LONG = f"square --learner svm --sizes 10,400 --trials {TRIALS} --jobs 1 --out run"
JOURNAL = Path("run/checkpoints/square-svm/blocks.bin")
ON_SQUARE = vcfast.UnitSquare(), vcfast.SVM()


@pytest.fixture(scope="module")
def unbroken():
    return vcfast.sweep(*ON_SQUARE, [10, 400], TRIALS).errors


@pytest.fixture
def start(cli):
    processes = []

    def begin(line, **options):
        command = [sys.executable, "-m", "vcfast.experiments", *shlex.split(line)]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command, **APART, **pipes, **options))
        return processes[-1]

    yield begin
    for process in processes:
        process.kill()
        process.communicate()


def wait_for(process, path, size=0):
    while not (path.exists() and path.stat().st_size >= size):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def stored():
    return vcfast.load("run/curves/square-svm.npz").errors


@pytest.mark.slow
def test_kill_9_again_and_again_loses_only_unfinished_blocks(cli, start, ran, unbroken):
    for path, size in [(Path("run"), 0), (JOURNAL, 0), (JOURNAL, 10**5), (JOURNAL, 2 * 10**6)]:
        wait_for(process := start(f"{LONG} --resume"), path, size)
        process.kill()
        assert was_ended_by("SIGKILL", process.wait())
    assert "not finished" in cli("report run", status=2)
    cli(f"{LONG} --resume")
    assert_array_equal(stored(), unbroken)
    assert 0 < len(ran) < 0.8 * TRIALS
    assert not Path("run/checkpoints").exists()


@pytest.mark.slow
def test_ctrl_c_prints_the_command_that_resumes(cli, start, unbroken):
    wait_for(process := start(LONG), JOURNAL, 1000)
    assert "in use by another run" in cli(f"{LONG} --resume", status=2)
    assert "in use by another run" in cli(f"{LONG} --overwrite", status=2)
    press_ctrl_c(process)
    message = process.stderr.read()
    assert process.wait() == 130 and "Traceback" not in message
    paste(message.splitlines()[-1])
    assert_array_equal(stored(), unbroken)


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("room", [10**6, 26 * TRIALS + 1000], ids=["early", "late"])
def test_a_write_that_fails_for_want_of_room_is_resumed(cli, start, unbroken, room):
    import resource

    process = start(
        LONG, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    message = process.stderr.read()
    assert process.wait() == 1 and "--resume" in message and "Traceback" not in message
    cli(f"{LONG} --resume")
    assert_array_equal(stored(), unbroken)


def test_more_trials_extend_a_finished_run(cli, ran):
    line = "square --learner svm --sizes 10,20 --out run --resume --trials"
    cli(f"{line} 50")
    ran.clear()
    cli(f"{line} 80")
    # Beside the new trials: the sample that is drawn, and each trial for its margins.
    assert sorted(ran) == sorted([*range(50, 80), 0, *range(80)])
    assert_array_equal(stored(), vcfast.sweep(*ON_SQUARE, [10, 20], 80).errors)
    assert "cannot have fewer" in cli(f"{line} 79", status=2)
    assert "--seed was 0 and is now 1" in cli(f"{line} 90 --seed 1", status=2)
    assert "command was square" in cli("vowels --out run --resume", status=2)
    assert len(stored()) == 80


def test_changed_data_is_refused(cli):
    Path("t.csv").write_text(rows := "x,y\n" + "1,a\n2,b\n" * 9)
    cli(line := "table t.csv --label y --out run --resume")
    Path("t.csv").write_text(rows.replace("1", "0", 1))
    assert "the data has changed" in cli(line, status=2)


def test_a_checkpoint_refuses_other_settings_by_name(vowels, tmp_path):
    def run(X=vowels[0], ridge=0, sizes=(9,)):
        learner = vcfast.LeastSquares(ridge=ridge)
        return vcfast.sweep(vcfast.Table(X, vowels[1]), learner, sizes, 3, checkpoint=tmp_path)

    run()
    for change, message in [
        ({"X": vowels[0] + 1}, "the data has changed"),
        ({"ridge": 1}, "ridge was 0.0 and is now 1.0"),
        ({"sizes": [9, 10]}, r"sizes was \[9\]"),
    ]:
        with pytest.raises(ValueError, match=message):
            run(**change)


@pytest.mark.slow
def test_a_journal_cut_or_spoiled_anywhere_gives_the_same_numbers(tmp_path, ran):
    def run(trials=20):
        ran.clear()
        return vcfast.sweep(*ON_SQUARE, [5], trials, checkpoint=tmp_path).errors

    expected, journal = run(), tmp_path / "blocks.bin"
    whole = journal.read_bytes()
    for i in range(0, len(whole), 3):
        for damaged in (whole[:i], whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :]):
            journal.write_bytes(damaged)
            assert_array_equal(run(), expected)
            assert ran
    assert_array_equal(run(7), expected[:7])
    assert not ran


def forget(path, section, name):
    """Make a file look as if it were written before an option existed."""
    stored = json.loads(path.read_text())
    del stored[section][name]
    path.write_text(json.dumps(stored))


@pytest.mark.parametrize(("name", "other"), [("noise", 0.1), ("ridge", 1), ("nested", False)])
def test_an_option_that_a_checkpoint_lacks_was_at_its_default(tmp_path, ran, name, other):
    def run(noise=0, ridge=0, nested=True):
        work = vcfast.UnitSquare(noise=noise), vcfast.LeastSquares(ridge=ridge), [9], 3
        return vcfast.sweep(*work, nested=nested, checkpoint=tmp_path).errors

    expected = run()
    forget(tmp_path / "checkpoint.json", "settings", name)
    ran.clear()
    assert_array_equal(run(), expected)
    assert not ran
    with pytest.raises(ValueError, match=f"{name} was"):
        run(**{name: other})


def test_an_option_that_a_run_lacks_was_at_its_default(cli):
    cli(line := "square --learner svm --sizes 10 --trials 5 --out run --resume")
    forget(Path("run/run.json"), "options", "seed")
    assert "--seed was" in cli(f"{line} --seed 1", status=2)
    cli(line)
