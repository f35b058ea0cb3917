"""The commands, their folders and their reports."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from oracles import ROOT

import vcfast
from vcfast.cli.commands import COMMANDS

SMALL = "square --learner svm --sizes 10,20 --trials 30"


def verdicts(output):
    return re.findall(r"^  (supported|contradicted|cannot tell) ", output, re.MULTILINE)


def files(folder):
    return {str(p.relative_to(folder)) for p in Path(folder).rglob("*") if p.is_file()}


@pytest.mark.slow
def test_the_default_command_runs_both_studies(cli):
    output = cli("")
    folder = Path("results/papers")
    assert f"Report: {folder / 'report.html'}" in output
    assert [word[0] for word in verdicts(output)] == list("sssssccsss")
    assert "eight are supported and two are contradicted" in " ".join(output.split())
    curves, gaps = (pd.read_csv(folder / name) for name in ("curves.csv", "gaps.csv"))
    fits = curves.groupby(curves["curve"].str[:6])["trials"].sum()
    assert fits.to_dict() == {"square": 60_000, "vowels": 18_240}
    assert list(gaps)[:3] == ["curve", "n", "bound"]
    assert len(files(folder / "figures")) == 29
    assert files(folder / "curves") == {f"{name}.npz" for name in curves["curve"]}
    assert vcfast.load(folder / "curves/vowels-imq70-balanced.npz").vc_dim == 69
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert page.count("<figure") == 29
    assert page.count('<details id="gaps-') == 14
    before_the_glossary = re.sub("<[^>]*>", " ", page.split("<body>")[1].split('id="bounds"')[0])
    assert not set(re.findall(r"\w+", before_the_glossary)) & {
        "age",
        *(n for n in vcfast.bounds.CATALOGUE if "_" in n),
    }
    links = set(re.findall(r'(?:src|href)="(?!data:)([^"]*)"', page))
    assert links <= {f"#{name}" for name in re.findall(r'id="([^"]*)"', page)}


@pytest.mark.slow
def test_verdicts_follow_the_run(cli):
    few = verdicts(cli("square --trials 5 --sizes 10:60:10"))
    assert few == ["cannot tell"] * 5 + ["contradicted", "cannot tell"]
    assert verdicts(cli("halfspace --dim 5"))[0] == "contradicted"


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "--trials 1 --sizes 1",
        "square --trials 2 --sizes 1,2 --delta 0.999 --fresh-samples",
        "vowels --network imq15 --sampling balanced --fresh-centres --trials 1 --sizes 60",
        "halfspace --inputs gaussian --dim 1 --learner gibbs bayes svm --trials 1 --sizes 3",
        "halfspace --dim 2 --target -1:1:1 1:0:0,random --learner bayes,svm --trials 3 --sizes 5,9",
        "halfspace --dim 1,13 --noise 0,0.5 --trials 2 --sizes 1",
        "halfspace --estimator sklearn.tree:DecisionTreeClassifier --noise .1 --trials 2 --sizes 9",
        "capacity --dim 2 --basis poly2 --trials 2",
    ],
)
def test_the_smallest_runs_give_a_whole_report(cli, line):
    cli(f"{line} --out run")
    page = re.sub(r'src="[^"]*"', "", Path("run/report.html").read_text(encoding="utf-8"))
    assert not re.search(r"\b(nan|inf)\b", page)
    assert not pd.read_csv("run/curves.csv").isna().any(axis=None)


def test_noise_breaks_only_the_noise_free_bounds(cli):
    assert (
        verdicts(cli("halfspace --dim 2 --noise 0.1 --trials 200 --out run")) == ["supported"] * 2
    )
    page = re.sub(' data-column="[^"]*"', "", Path("run/report.html").read_text(encoding="utf-8"))
    (path,) = Path("run/curves").iterdir()
    first = vcfast.load(path).gaps("bayes_mean").query("verdict == 'above'")["n"].min()
    assert f"<td>Bayes bound</td><td>no</td><td>n = {first}</td>" in page
    assert "<td>Hypergeometric VC bound</td><td>yes</td><td>holds</td>" in page


@pytest.mark.slow
def test_fresh_centres_are_set_beside_fixed_ones(cli):
    assert "fresh centres" in cli("vowels --network imq15 --fresh-centres --sizes 99 --out run")
    fixed, fresh = (
        vcfast.load(f"run/curves/vowels-imq15-balanced{end}.npz").errors for end in ("", "-fresh")
    )
    assert not np.array_equal(fixed, fresh)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("circle", "invalid choice"),
        ("square --trials 0", "--trials: it must be at least 1"),
        ("square --trials 1e13", "GiB"),
        ("square --sizes 10:5:1", "FIRST:LAST:STEP"),
        ("square --sizes 1:1e9:1", "at most 100,000 entries"),
        ("square --sizes ten", "'ten' is not a number"),
        ("square --delta 1", "--delta"),
        ("square --jobs 0", "must not be 0"),
        ("square --resume", "--resume needs --out"),
        ("vowels --repeats 0", "--repeats: it must be"),
        ("vowels --sizes 900", "leaves only 866 rows"),
        ("vowels --network poly2 --fresh-centres", "has centres"),
        ("halfspace --learner svm --noise 0.1", "needs separable labels"),
        ("halfspace --target 1:2", "target must have shape (6,)"),
        ("capacity --learner svm", "cannot fit random"),
        ("capacity --estimator nowhere:Model", "No module named 'nowhere'"),
        ("table none.csv --label y", "no such file"),
        ("table . --label y", "is not a file"),
        ("bounds --vc-dim 3", "--n --error is required"),
        ("bounds --vc-dim 3 --n 5 --mistakes 6", "mistakes must be at most n"),
        ("report nowhere", "holds no vcfast run"),
    ],
)
def test_bad_input_is_one_line_and_leaves_no_files(cli, line, message):
    error = cli(line, status=2)
    assert message in error and error.count("\n") == 1
    assert not files(".")


@pytest.mark.slow
def test_runs_get_new_folders_and_other_files_are_never_touched(cli):
    assert "square-2" not in cli(SMALL) and "square-2" in cli(SMALL)
    mine = Path("results/square/figures/mine.png")
    mine.write_text("mine")
    assert "--overwrite" in cli(f"{SMALL} --out results/square", status=2)
    before = files("results/square")
    cli("vowels --sizes 900 --out results/square --overwrite", status=2)
    assert files("results/square") == before
    cli("square --learner perceptron --trials 5 --out results/square --overwrite")
    before.remove("figures/square-margins.png")  # which takes the SVM
    assert files("results/square") == {name.replace("svm", "perceptron") for name in before}
    assert mine.read_text() == "mine"


@pytest.mark.slow
def test_report_redraws_without_fitting(cli, monkeypatch):
    cli(f"{SMALL} --out run")
    monkeypatch.delattr("vcfast.sweeps.job.Job.run")
    cli("report run --delta 0.2 --format pdf")
    expected = vcfast.load("run/curves/square-svm.npz").summary(0.2)["quantile"]
    np.testing.assert_allclose(pd.read_csv("run/curves.csv")["quantile"], expected)
    assert Path("run/figures/square-svm.pdf").read_bytes().startswith(b"%PDF")
    Path("run/curves/square-svm.npz").write_bytes(b"PK")
    assert "square-svm.npz is truncated" in cli("report run", status=2)


@pytest.mark.slow
def test_a_resumed_run_keeps_its_format(cli):
    cli(f"{SMALL} --out run --format svg")
    cli(f"{SMALL} --out run --resume")
    assert Path("run/figures/square-svm.svg").exists()


def test_the_calculator_lists_the_tightest_first(cli):
    def quantile_bounds(line):
        group = cli(line).split("Upper bounds on the 95th percentile")[1].split("For a test set")[0]
        rows = re.findall(r"^([a-z_]+) +([\d.,]+) ", group, re.MULTILINE)
        return {name: float(value.replace(",", "")) for name, value in rows}

    errors = quantile_bounds("bounds --vc-dim 3 --n 150")
    assert (errors["scenario"], errors["blumer_upper"]) == (0.0414, 0.681)
    needed = quantile_bounds("bounds --vc-dim 3 --error 0.05")
    assert needed["scenario"] == vcfast.bounds.scenario.sample_size(0.05, max_compression_size=3)
    assert all(list(found.values()) == sorted(found.values()) for found in (errors, needed))
    assert "scenario" not in quantile_bounds("bounds --vc-dim 3 --n 150 --mistakes 2")


def help_of(cli, capsys, command=""):
    with pytest.raises(SystemExit, match="0"):
        cli(f"{command} --help")
    return capsys.readouterr().out


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_help_and_the_docs(cli, capsys, command):
    manual = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")
    flags = set(re.findall(r"^  (--[a-z-]+)", help_of(cli, capsys, command), re.MULTILINE))
    assert flags and flags <= set(re.findall(r"--[a-z-]+", manual))


def test_the_help_lists_the_three_jobs_first(cli, capsys):
    listed = re.findall(r"^  ([a-z]+) ", help_of(cli, capsys), re.MULTILINE)
    assert listed[:3] == ["papers", "audit", "plan"] and set(listed) == set(COMMANDS)


@pytest.mark.parametrize(
    ("command", "common", "rare"),
    [
        ("plan", "label group time prevalence out", "encoding basis vc-dim scheduler"),
        ("table", "label learner target-error out", "encoding as-written scheduler"),
        ("papers", "out trials", "fresh-samples scheduler"),
        ("audit", "learner delta", "observe jobs"),
    ],
)
def test_common_options_come_before_rare_ones(cli, capsys, command, common, rare):
    flags = re.findall(r"^  --([a-z-]+)", help_of(cli, capsys, command), re.MULTILINE)
    assert max(map(flags.index, common.split())) < min(map(flags.index, rare.split()))


@pytest.mark.slow
def test_the_examples_in_the_help_run(cli, capsys, undrawn):
    X, y, speakers = vcfast.load_vowels(return_groups=True)
    header = "f0,f1,f2,f3,outcome,patient"
    np.savetxt("pilot.csv", np.column_stack([X, y, speakers]), "%g", ",", header=header)
    for command in COMMANDS:
        examples = re.findall(r"^  vcfast (.*)", help_of(cli, capsys, command), re.MULTILINE)
        assert examples and all(map(cli, examples))


def test_the_calculator_has_the_textbooks_bounds(cli):
    assert re.search(r"finite_class .*\b140\b", cli("bounds --class-size 3^10 --error 0.1"))
    printed = cli("bounds --vc-dim 10 --error 0.05")
    assert re.search(r"vapnik_chervonenkis .*452,957", printed) and "finite_class" not in printed
    assert "--class-size" in cli("bounds --n 100", status=2)


def test_the_findings_come_before_the_figures(cli, monkeypatch):
    def draw_all(pictures, *_):
        print("drawing")
        return [{"png": b""}] * len(pictures)

    monkeypatch.setattr("vcfast.report.figures.draw_all", draw_all)
    before, after = cli("square --trials 3").split("drawing")
    assert "Blumer" in before and after.strip().startswith("Report:")


@pytest.mark.slow
def test_a_closed_pipe_does_not_cost_the_report(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "vcfast.experiments", "capacity", "--dim", "2"]
    done = subprocess.run(command, cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert b"Traceback" not in done.stderr
    assert (tmp_path / "results/capacity/report.html").exists()
