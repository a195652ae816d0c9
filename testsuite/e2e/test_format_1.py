"""Traces and a database that release 1.0.0 wrote, which every later release must read alike."""

import collections
import json
import lzma
import pathlib
import re
import shutil

import pytest

from export_readers import TABLES, assert_sound, export, query, read_csv
from harness import ROOT, info, omptlog, omptlog_json

STORE = ROOT / "testsuite" / "format-1"
RESOLVED = ["plain", "tasks", "named", "truncated", "ranks", "killed", "swapped", "recursion"]
UNEXPORTED = re.compile(r"(\d+\.\d+) .* (dependence|task_done|cpu|sample|usage) (.*)")


def unpack(name):
    shutil.copytree(STORE / name, name)
    for packed in pathlib.Path(name).glob("*.xz"):
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
        packed.unlink()
    return name


def reading(path):
    """All that the commands take from the files. The report's verdicts are free to improve."""
    export("csv", "spans.csv", path)
    report = omptlog_json("report", path)
    return {
        "info": omptlog_json("info", path),
        "summary": omptlog_json("summary", "--threads", path),
        "report": {"wall_s": report["wall_s"], "window_s": report["timeline_s"],
                   "threads": report["threads"]},
        "spans": [{column: text for column, text in row.items() if text}
                  for row in read_csv("spans.csv")],
        "others": sorted(({"time": time, "kind": kind, **dict(re.findall(r"(\w+)=(\S+)", rest))}
                          for time, kind, rest
                          in UNEXPORTED.findall(omptlog("dump", "--all", path).stdout)),
                         key=lambda event: list(event.values())),
    }


def differences(expected, actual, where=""):
    if isinstance(expected, dict) and isinstance(actual, dict):
        return [difference for key in expected for difference
                in differences(expected[key], actual.get(key, "missing"), f"{where}/{key}")]
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return [difference for index, pair in enumerate(zip(expected, actual))
                for difference in differences(*pair, f"{where}/{index}")]
    same = expected == actual and isinstance(expected, bool) == isinstance(actual, bool)
    return [] if same else [f"{where}: {actual!r} instead of {expected!r}"]


def expectation(name):
    return json.loads((STORE / f"{name}.expected.json").read_text(encoding="utf-8"))


def test_only_added_keys_are_tolerated():
    expected = {"a": [{"b": 1}], "c": None}
    assert not differences(expected, {"a": [{"b": 1, "new": 2}], "c": None, "new": 3})
    for changed in ({"a": [{"b": 2}], "c": None}, {"a": [{"b": True}], "c": None},
                    {"a": [{"b": 1}] * 2, "c": None}, {"a": [{"b": 1}]}):
        assert differences(expected, changed)


@pytest.mark.parametrize("name", RESOLVED)
def test_trace(name):
    assert differences(expectation(name), reading(unpack(name))) == []
    assert omptlog("info", name).stderr == ""


def test_a_trace_made_on_libomp_in_place_of_libgomp_says_so():
    assert "libomp in place of libgomp" in omptlog("info", unpack("swapped")).stdout
    assert "in place of" in omptlog("report", "swapped").stdout


def test_the_report_times_a_stored_recursion_once():
    report = omptlog_json("report", unpack("recursion"))
    assert info("recursion")["sites"][0]["total_s"] > 2 * report["wall_s"]
    assert report["top_sites"][0]["total_s"] <= 2 * report["wall_s"]


def test_trace_with_live_state():
    name = unpack("killed-live")
    assert differences(expectation(name), reading(name)) == []
    omptlog("resolve", name, status=None)
    assert [path.name for path in pathlib.Path(name).iterdir()] == ["app.tlog"]
    assert differences(expectation(name)["spans"], reading(name)["spans"]) == []


def tables(path):
    contents = collections.defaultdict(list)
    for table, in query(path, TABLES):
        columns = [name for name, in query(path, "SELECT name FROM pragma_table_info(?)", table)]
        for row in query(path, f"SELECT * FROM {table} ORDER BY rowid"):
            contents[table].append(dict(zip(columns, row)))
    return contents


@pytest.fixture
def database():
    pathlib.Path("study.db").write_bytes(lzma.decompress((STORE / "study.db.xz").read_bytes()))
    return "study.db"


def test_export_still_gives_that_database(database):
    for name in ("named", "ranks"):
        export("sqlite", "again.db", unpack(name))
    assert differences(tables(database), tables("again.db")) == []
    assert query("again.db", "PRAGMA user_version") == [(1,)]


def test_that_database_takes_more(database):
    before = tables(database)
    assert "already there, as experiment 2" in export("sqlite", database, unpack("ranks")).stderr
    assert "is now experiment 3" in export("sqlite", database, unpack("tasks")).stderr
    assert_sound(database)
    assert query(database, "SELECT count(*) FROM spans JOIN sites ON site = id "
                 "WHERE experiment = 3") == [(len(expectation("tasks")["spans"]),)]
    query(database, "DELETE FROM experiments WHERE id = 3")
    assert differences(before, tables(database)) == []
