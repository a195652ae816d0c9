"""One SQLite database that gathers many experiments."""

import concurrent.futures
import os
import pathlib
import re
import shutil

import pytest

from export_readers import TABLES, assert_sound, export, query
from harness import CLANG_14, ROOT, build, trace


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("runs")
    for name, steps in (("short", 2), ("long", 5), ("long", 5)):
        trace(build("exported.c", CLANG_14, api=True), steps, output=directory,
              env={"OMPTLOG_NAME": name})
    return directory


def contents(path):
    tables = query(path, TABLES)
    return {table: query(path, f"SELECT * FROM {table}") for table, in tables}


def test_each_run_is_added_once(runs):
    export("sqlite", "study.db", sorted(runs.iterdir())[0])
    said = export("sqlite", "study.db", runs).stderr
    assert said.count("is already there") == 1 and said.count("is now experiment") == 2
    before = pathlib.Path("study.db").read_bytes()
    shutil.copytree(runs, "moved")
    assert export("sqlite", "study.db", "moved").stderr.count("is already there") == 3
    assert pathlib.Path("study.db").read_bytes() == before
    assert sorted(query("study.db", "SELECT e.name, value FROM experiments e "
                        "JOIN parameters ON experiment = e.id")) == [
        ("long", 5), ("long", 5), ("short", 2)]
    assert query("study.db", "SELECT name FROM devices") == [("GPU 0",)]
    assert_sound("study.db")


def test_exports_at_the_same_time(runs):
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda path: export("sqlite", "study.db", path), 2 * list(runs.iterdir())))
    assert query("study.db", "SELECT count(*) FROM experiments") == [(3,)]
    assert_sound("study.db")


def test_deleting_an_experiment_deletes_its_rows(runs):
    first, second, _ = runs.iterdir()
    export("sqlite", "study.db", first)
    before = contents("study.db")
    export("sqlite", "study.db", second)
    query("study.db", "DELETE FROM experiments WHERE id = 2")
    assert contents("study.db") == before
    # Users' own tables may still refer to the old number.
    assert "is now experiment 3" in export("sqlite", "study.db", second).stderr


def test_queries_in_the_manual(runs):
    export("sqlite", "study.db", runs)
    manual = (ROOT / "docs" / "exports.md").read_text()
    scaling, waits, slowest = (query("study.db", sql)
                               for sql in re.findall(r"```sql\n(.*?)```", manual, re.S))
    assert [row[:3] for row in scaling] == [("short", 2, 1), ("long", 5, 2)]
    line = build("exported.c", CLANG_14, api=True).line("the critical section")
    assert {(row[0], row[4]) for row in waits if row[3] == line} == {("short", 16), ("long", 80)}
    assert len(slowest) == 10 and {row[1] for row in slowest} == {"GPU 0"}
    assert [row[-1] for row in slowest] == sorted((row[-1] for row in slowest), reverse=True)


def make_foreign(_):
    query("other.db", "CREATE TABLE experiments (id)")


def make_newer(runs):
    export("sqlite", "other.db", next(runs.iterdir()))
    query("other.db", "PRAGMA user_version = 2")


def make_text(_):
    pathlib.Path("other.db").write_text("These are my notes.\n" * 50)


@pytest.mark.parametrize("make, cause", [(make_foreign, "another program's database"),
                                         (make_newer, "schema version 2"),
                                         (make_text, "not a database")])
def test_other_files_are_refused(make, cause, runs):
    make(runs)
    before = pathlib.Path("other.db").read_bytes()
    assert cause in export("sqlite", "other.db", runs, status=1).stderr
    assert pathlib.Path("other.db").read_bytes() == before and os.listdir() == ["other.db"]


@pytest.mark.parametrize("name", [":memory:", "file:x?mode=memory", "with space.db"])
def test_any_name_is_a_file(name, runs):
    export("sqlite", name, runs)
    assert query(os.path.abspath(name), "SELECT count(*) FROM experiments") == [(3,)]
