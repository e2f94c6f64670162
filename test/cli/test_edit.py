"""The `edit` command. test/browser has the page that it writes."""

from pathlib import Path

import pytest

from planner_node.cli.main import main
from planner_node.cli.stops.from_csv import with_apostrophe
from planner_node.cli.stops.reading import read_stops


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_replaces_only_a_page_that_it_wrote(capsys):
    assert main(["edit", "builtin"]) == main(["edit", "builtin", "-o", "site.html"]) == 0
    Path("mine.html").write_text("<!doctype html>")
    assert main(["edit", "builtin", "-o", "mine.html"]) == 2
    assert "left as it is" in capsys.readouterr().err
    assert Path("mine.html").read_text() == "<!doctype html>"


@pytest.mark.parametrize(
    ("flag", "content", "why"),
    [
        ("--zones", b"{", "not valid JSON"),
        ("--zones", b"[]", "expected a zone set"),
        ("--zones", b" " * 5_000_001, "over 5,000,000 bytes"),
        ("--stops", b"x,y\n1,two\n", "line 2: y must be a number"),
        ("--stops", b"name,x,y\nK\xfcche,1,2\n", "not UTF-8"),
    ],
    ids=range(5),
)
def test_a_file_that_the_page_could_not_open_is_an_error(capsys, flag, content, why):
    Path("given").write_bytes(content)
    assert main(["edit", "builtin", flag, "given"]) == 2
    assert why in capsys.readouterr().err and not Path("site.html").exists()


@pytest.mark.parametrize("name", ["=1+1", "'=1", "'t Hoekje", "Total", "#", "1;\n2;\n3;\n4"])
def test_a_name_comes_back_from_a_csv_as_it_went_in(name):
    Path("stops.csv").write_text(f'name,x,y\n"{with_apostrophe(name)}",1,2\n')
    assert read_stops(Path("stops.csv")) == [(name, (1, 2))]
