"""Traces and a database that earlier releases wrote, which every later release must read alike."""

import collections
import json
import lzma
import pathlib
import re
import shutil

import pytest

from export_readers import TABLES, assert_sound, export, otf2_print, query, read_csv
from harness import ROOT, counts, info, omptlog, omptlog_json

STORE = ROOT / "testsuite" / "format-1"
RESOLVED = ["plain", "tasks", "named", "truncated", "ranks", "killed", "swapped", "recursion",
            "libgomp", "libgomp-tasks", "samples", "mpi", "spread"]
UNEXPORTED = re.compile(r"(\d+\.\d+) .* event +"
                        r"(dependence|task_done|cpu|sample|usage|sleeps|envelope|transfer) (.*)")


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
        "others": sorted(({"time": time, "kind": kind, **dict(re.findall(r"(\w+)=?(\S*)", rest))}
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
    assert "Only OLD ran on libomp" in omptlog("diff", "swapped", unpack("libgomp")).stderr
    assert "Only NEW ran on libomp" in omptlog("diff", "libgomp", "swapped").stderr
    assert "libomp" not in omptlog("diff", "swapped", "swapped").stderr


def test_the_report_times_a_stored_recursion_once():
    report = omptlog_json("report", unpack("recursion"))
    assert info("recursion")["sites"][0]["total_s"] > 2 * report["wall_s"]
    assert report["top_sites"][0]["total_s"] <= 2 * report["wall_s"]


@pytest.mark.parametrize("name, expected", [
    ("libgomp", {"parallel": 2, "barrier": 6, "critical": 2, "loop": 2, "chunk": 3, "section": 2,
                 "lock": 1, "ordered": 3}),
    ("libgomp-tasks", {"parallel": 2, "barrier": 4, "single": 2, "task": 3, "taskwait": 1,
                       "taskgroup": 1}),
    ("spread", {"parallel": 40000, "barrier": 40000, "user": 1})])
def test_a_trace_made_on_libgomp_counts_what_the_program_did(name, expected):
    process = info(unpack(name))
    assert counts(process) == expected
    assert process["runtime"].endswith("/libgomp.so.1") and not process["swapped"]


def test_stored_samples_have_their_lines_and_inlined_calls():
    export("sqlite", "samples.db", unpack("samples"))
    assert query("samples.db", "SELECT line, function, asleep, count(*) FROM stack_samples "
                 "JOIN stacks ON stack = id WHERE line IN (6, 11, 22) GROUP BY line") == [
        (6, "step", 0, 9), (11, "iterate", 0, 10), (22, "main", 1, 3)]
    assert "sampled.c:6 in step < sampled.c:12 in iterate < sampled.c:21 in main" in omptlog(
        "dump", "--all", "samples").stdout


def test_a_stored_message_has_both_ends_in_its_own_communicator():
    export("otf2", "archive", unpack("mpi"))
    # Each is the event, the world's rank, the peer's rank in `reversed`, the tag and the size.
    assert re.findall(r"^MPI_(SEND|IRECV) +(\d) +\d+ +\w+: (\d).*Tag: (\d), Length: (\d+)",
                      otf2_print("archive/traces.otf2"), re.MULTILINE) == [
        ("SEND", "0", "0", "7", "12"), ("IRECV", "1", "1", "7", "12")]
    export("sqlite", "mpi.db", "mpi")
    assert query("mpi.db", "SELECT name, count(*) FROM spans JOIN sites ON site = id "
                 "WHERE kind = 'mpi' GROUP BY site ORDER BY line") == [
        ("MPI_Init_thread", 2), ("MPI_Allreduce", 2), ("MPI_Comm_split", 2), ("MPI_Send", 1),
        ("MPI_Irecv", 1), ("MPI_Wait", 1), ("MPI_Bcast", 2), ("MPI_Finalize", 2)]


def test_a_spread_timeline_has_the_totals_of_what_it_dropped():
    export("sqlite", "spread.db", unpack("spread"))
    assert query("spread.db", "SELECT count(*), sum(end_ns - start_ns), sum(work_ns), "
                 "sum(barrier_ns) FROM dropped GROUP BY thread") == [
        (6, 281104808, 9730934, 203275856), (6, 281104808, 6967523, 125224981)]


def test_a_finding_on_a_spread_timeline_counts_exactly():
    assert "20,000 regions" in omptlog("report", unpack("spread")).stdout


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
