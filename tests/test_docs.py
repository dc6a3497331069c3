import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import gclass
from gclass.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Each block of Python, and the output that is shown under it, if any."""
    block = r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    return re.findall(block, page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def follow_commands(page):
    """Run the commands in the text, on the files that the examples left."""
    text, printed = page.read_text("utf-8"), {}
    for command in re.findall(r"`gclass ([^`]+)`", text):
        result = CliRunner().invoke(main, shlex.split(command))
        assert result.exit_code == 0, (command, result.output)
        printed[command.split()[0]] = result.stdout
    figures = re.search(r"```text\n(\S+%) \((\S+ to \S+)\)", text).groups()
    assert "Balanced error: {} (95%: about {})".format(*figures) in printed["evaluate"]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example, shown in examples(page):
        exec(compile(example, page.name, "exec"), names)
        printed = capsys.readouterr().out
        assert not shown or printed == shown
    assert any("gclass" in example for example, _ in examples(page))
    if page.name == "worked-study.md":
        follow_commands(page)


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [n for n in gclass.__all__ if not re.search(rf"`(gclass\.)?{n}\b", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
