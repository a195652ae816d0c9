"""--html as a file: what it says, and where it may be written."""

import html
import os
import pathlib
import re
import shutil

import pytest

from harness import omptlog, omptlog_json
from test_screens import TRANSCRIPTS, write_scenes


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("scenes")
    write_scenes(directory)
    return directory


def words_of(page):
    body = page[page.index("<main>"):page.index("</main>")]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def assert_says(page, said):
    words = words_of(page)
    for finding in said["findings"]:
        for key in ("where", "evidence", "hot_text", "advice"):
            assert " ".join((finding[key] or "").split()) in words
    for sentence in said["caveats"] + said["notes"] + said["remarks"]:
        # Less what points to another command.
        assert re.split(r"[.;] ", sentence)[0] in words


@pytest.mark.parametrize("name", [path.stem for path in TRANSCRIPTS])
def test_it_says_what_the_terminal_says(scenes, name):
    command = "scale" if name.startswith("series-") else "report"
    said = omptlog_json(command, "--html", "page.html", scenes / name)
    assert_says(pathlib.Path("page.html").read_text(), said)


def test_diff_has_every_row_and_warning(scenes):
    sides = scenes / "imbalance", scenes / "deadlock"
    result = omptlog("diff", "--all", "--html", "page.html", *sides)
    words = words_of(pathlib.Path("page.html").read_text())
    warnings = re.findall(r"warning: (No run .*)", result.stderr)
    assert warnings and all(warning in words for warning in warnings)
    rows = [re.split(r"  +", line) for line in result.stdout.splitlines()]
    assert all(" ".join(row[1:]) in words and row[0] in words for row in rows)


def test_one_site_and_one_stretch(scenes):
    site = words_of(omptlog("report", "--html", "-", "--site", "solve.c:60",
                            scenes / "imbalance").stdout)
    assert "solve.c:60 for in solve, run once" in site and "solve.c:20" not in site
    page = omptlog("report", "--html", "-", "--from", "1.4", "--to", "1.65",
                   scenes / "imbalance").stdout
    assert page.startswith("<!DOCTYPE html>") and page.endswith("</html>\n")
    assert 'data-start="1400000000" data-end="1650000000"' in page
    assert "solve.c:20" not in words_of(page)


@pytest.mark.parametrize("arguments, message", [
    (["--html", "new.tlog"], "is the name of a trace"),
    (["--html", "runs"], "is not a page"),
    (["--html", "app"], "is not a page"),
    (["--html", "link.html"], "is not a page"),
    (["--html", ""], "needs the name"),
    (["--html", "-", "--json"], "cannot both"),
])
@pytest.mark.parametrize("command", [["report"], ["diff", "runs"], ["scale"]], ids=lambda c: c[0])
def test_nothing_but_a_page_is_replaced(scenes, command, arguments, message):
    shutil.copytree(scenes / "healthy", "runs")
    pathlib.Path("app").write_text("precious")
    os.symlink("runs/app.0.tlog", "link.html")
    assert message in omptlog(*command, *arguments, "runs", status=2).stderr
    assert sorted(os.listdir()) == ["app", "link.html", "runs"]
    assert pathlib.Path("app").read_text() == "precious"


def test_writing(scenes):
    pathlib.Path("empty").touch()
    pathlib.Path("old.HTML").write_text("earlier")
    for name in ("empty", "empty", "old.HTML"):
        assert f"wrote {name} (" in omptlog("report", "--html", name, scenes / "healthy").stderr
    assert pathlib.Path("empty").read_text() == pathlib.Path("old.HTML").read_text()
    for name, cause in (("no/page.html", "No such file"), ("/dev/full", "No space")):
        result = omptlog("report", "--html", name, scenes / "healthy", status=1)
        assert f"cannot write {name}: {cause}" in result.stderr and "On average" in result.stdout


def test_scale_draws_the_ceiling_of_one_thread(scenes):
    series = omptlog_json("scale", "--html", "page.html", scenes / "series-amdahl")
    ceiling = {1: 1} | {step["threads"]: step["speedup"] for step in
                        omptlog_json("report", series["runs"][0]["trace"])["ceiling"]}
    page = pathlib.Path("page.html").read_text()
    zero = float(re.search(r'class="rule" d="M\S+ ([\d.]+)', page)[1])
    points = re.search(r'class="ceiling" points="([^"]*)', page)[1].split()
    heights = [zero - float(point.split(",")[1]) for point in points]
    assert [height / heights[0] for height in heights] == pytest.approx(
        [ceiling[run["threads"]] for run in series["runs"]], rel=0.01)

    omptlog("scale", "--html", "page.html", scenes / "series-replicated")
    assert 'class="ceiling"' not in pathlib.Path("page.html").read_text()
