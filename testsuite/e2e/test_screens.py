"""Whole screens, letter for letter, on the constructed runs of testsuite/screens/.

Each file of expected/ is a transcript: lines that start with "$ ", each followed by what that
command prints. To pin another, add its line and run testsuite/screens/refresh.
"""

import os
import re
import shlex
import subprocess

import pytest

from harness import BUILD, OMPTLOG, ROOT, execute, omptlog, omptlog_json

TRANSCRIPTS = sorted((ROOT / "testsuite" / "screens" / "expected").glob("*.txt"))
RUNS_BEGAN = 1_700_000_000
SOURCE = """\
void relax(double *cell, int count)
{
\t/* Later cells take longer, and this comment is longer than a screen has room for. */
#pragma omp parallel for schedule(dynamic, 4)
\tfor (int i = 0; i < count; i++)
\t\tcell[i] = settle(cell, i);

}
"""
CLAUSES = """\
#pragma omp parallel default(shared) \\
    num_threads(1)
#pragma omp parallel shared(shift) // if it pays
#pragma omp parallel for schedule(dynamic, 50)
"""
REGIONS = """\
#pragma omp parallel
for (int i = 0; i < count; i++)
    cell[i] = 1;
#pragma omp parallel
{
#pragma omp for nowait
    for (int i = 0; i < count; i++)
        cell[i] = 1;
}
"""


def write_scenes(directory):
    execute(BUILD / "testsuite" / "screens" / "write-scenes", cwd=directory)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("scenes")
    write_scenes(directory)
    for name, text in {"relax.c": SOURCE, "clauses.c": CLAUSES, "regions.c": REGIONS}.items():
        (directory / name).write_text(text)
        os.utime(directory / name, (RUNS_BEGAN, RUNS_BEGAN))
    return directory


def output_of(command, directory):
    env = {"PATH": f"{OMPTLOG.parent}:{os.environ['PATH']}", "TZ": "UTC"}
    return execute(*shlex.split(command), cwd=directory, env=env, stderr=subprocess.STDOUT).stdout


@pytest.mark.parametrize("transcript", TRANSCRIPTS, ids=lambda path: path.stem)
def test_screen(scenes, transcript):
    commands = re.findall(r"^\$ (.*)", transcript.read_text(), re.MULTILINE)
    printed = "\n".join(f"$ {command}\n{output_of(command, scenes)}" for command in commands)
    if "OMPTLOG_TEST_REFRESH" in os.environ:
        transcript.write_text(printed)
    assert commands and printed == transcript.read_text()


@pytest.mark.parametrize("name", [path.stem for path in TRANSCRIPTS])
def test_json_says_what_the_screen_says(scenes, name):
    report = omptlog_json("report", name, cwd=scenes)
    screen = omptlog("report", "--all", name, cwd=scenes).stdout.split("Next: ")[0]
    # Titles, classes, hot lines and top sites are figures in JSON.
    screen = re.sub(r"^Hot lines, (.+\n)+", "", screen, flags=re.M)
    screen = re.sub(r"^(\S+   \d| #|  [a-z]|Top sites|.*, entered ).*", "", screen, flags=re.M)
    screen = " ".join(re.sub(r"^ ?\d+ .*%  ", "", screen, flags=re.M).split())
    texts = [finding[key] for finding in report["findings"]
             for key in ("where", "evidence", "hot_text", "advice") if finding[key]]
    for text in sorted(texts + report["caveats"] + report["notes"] + report["remarks"],
                       key=len, reverse=True):
        assert text in screen
        screen = screen.replace(text, "", 1)
    assert re.fullmatch(r"( *: [A-Za-z ]+(\(an estimate\))?)* *", screen)
    for rank in report["per_rank"]:
        assert sum(filter(None, rank["time_s"].values())) == pytest.approx(
            rank["threads"] * report["window_s"])


def test_ranks_that_tie_give_the_same_answer_each_time(scenes):
    answers = {omptlog("scale", "--json", "series-ranks", cwd=scenes).stdout for _ in range(200)}
    assert len(answers) == 1


def test_every_scene_has_a_transcript(scenes):
    assert {path.name for path in scenes.iterdir() if path.is_dir()} == {
        path.stem for path in TRANSCRIPTS}
