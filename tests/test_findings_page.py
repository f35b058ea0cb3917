"""The tables of the findings page are checked and rewritten. Its long runs are not made here."""

import importlib

import pytest
from oracles import ROOT

PAGE = """```sh
vcfast square --trials 20 --sizes 10,20
```

Before.

<!-- table: claims -->
| stale |
<!-- end -->

After.
"""


@pytest.fixture
def findings(monkeypatch):
    # With the root on pytest's own path, the sources would hide the build that .ci/sanitize tests.
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module("benchmarks.findings")


@pytest.mark.slow
def test_a_stale_page_fails_until_it_is_rewritten(findings, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run = findings.measure(tmp_path, PAGE.splitlines()[1])
    page, readme = tmp_path / "findings.md", tmp_path / "README.md"
    page.write_text(PAGE, encoding="utf-8")
    readme.write_text("The VC bound is 0 times it.", encoding="utf-8")
    monkeypatch.setattr(findings, "measure", lambda *_: run)
    monkeypatch.setattr(findings, "PAGE", page)
    monkeypatch.setattr(findings, "README", readme)
    row = "| The Gu–Takahashi estimate falls as 1/n too. | contradicted |"

    assert findings.main([]) == 1
    printed = capsys.readouterr().out.splitlines()
    assert "-| stale |" in printed and f"+{row}" in printed
    assert page.read_text(encoding="utf-8") == PAGE

    assert findings.main(["--write"]) == 1  # the README is left to its writer
    written = page.read_text(encoding="utf-8")
    assert row in written and "stale" not in written
    assert written.startswith(PAGE[: PAGE.index("| stale")]) and written.endswith("\n\nAfter.\n")

    readme.write_text(capsys.readouterr().out.replace(" ", "\n"), encoding="utf-8")
    assert findings.main([]) == 0
    page.write_text(written.replace("contradicted", "supported"), encoding="utf-8")
    assert findings.main([]) == 1


@pytest.mark.parametrize(
    ("right", "wrong"), [("claims", "unknown"), ("<!-- end -->", ""), ("| stale |", "Prose.")]
)
def test_a_broken_marker_is_refused_before_any_run(findings, right, wrong):
    with pytest.raises(SystemExit, match="needs a function"):
        findings.rewritten(PAGE.replace(right, wrong), pytest.fail)


def test_a_verdict_is_read_whether_its_claim_wraps_or_evidence_follows(findings):
    printed = (
        "The vowels\n"
        "  supported     It is within 0.5 of\n"
        "                the mean.\n"
        "                  The evidence.\n"
        "  cannot tell   It falls.\n"
    )
    expected = {"It is within 0.5 of the mean.": "supported", "It falls.": "cannot tell"}
    assert findings.verdicts(printed) == expected
