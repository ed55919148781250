from pathlib import Path

import pytest
from typer.testing import CliRunner

from gcnpipe.cli.main import app
from gcnpipe.core.spreadsheet import escape_formula, unescape_formula


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("explain -5 --picture mine.png", "exists and stays"),
        ("explain caf\udce9", "is not UTF-8 text"),
        ("predict --nodes n.csv --out .", "ends in .csv"),
        ("predict --nodes n.csv --out out.xlsx", "ends in .csv"),
        ("predict --pairs p.csv", "is for a model of links"),
        ("explain a b", "not for links"),
    ],
)
def test_refusals(tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.png").write_text("mine")
    files = "{source: files, files: {nodes: a, edges: b}}"
    (tmp_path / "params.yaml").write_text(f"prepare: {{}}\ndata: {files}")
    assert message in str(CliRunner().invoke(app, command).exception)


@pytest.mark.parametrize("node_id", ["=1+1", "-5", "'tis", "a"])
def test_an_id_can_be_copied_from_the_predictions(node_id):
    assert unescape_formula(escape_formula(node_id)) == node_id


def test_the_version_is_the_changelogs_latest():
    [_, version] = CliRunner().invoke(app, "--version").output.split()
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    assert changelog.startswith(f"# Changelog\n\n## {version}\n")
