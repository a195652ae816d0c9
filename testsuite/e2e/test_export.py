"""What each export holds, and that a failed one harms nothing."""

import collections
import contextlib
import os
import pathlib
import re
import resource
import signal
import sqlite3
import subprocess

import pytest

from export_readers import (FORMATS, assert_sound, export, otf2_print, query, read_csv, read_otf2,
                            read_perfetto)
from harness import CLANG_14, OMPTLOG, build, counts, info, omptlog, total_s, trace
from watching import wait_until

STEPS = 3
LARGE_STEPS = 7000
NAMES = ['say "hi"', "a,b", "two\nlines", "=1+1", " @SUM(A1)", "back\\slash", "tab\there",
         "'); DROP TABLE spans; --", "%s%n", "größe 温度", b"caf\xe9"]
AS_TEXT = [name if isinstance(name, str) else name.decode(errors="replace") for name in NAMES]
THREAD = 'the "main", thread'


@pytest.fixture(scope="module")
def program():
    return build("exported.c", CLANG_14, api=True)


@pytest.fixture(scope="module")
def small(program, tmp_path_factory):
    return trace(program, STEPS, *NAMES, cwd=tmp_path_factory.mktemp("small")).trace


@pytest.fixture(scope="module")
def large(program, tmp_path_factory):
    return trace(program, LARGE_STEPS, cwd=tmp_path_factory.mktemp("large"),
                 env={"OMP_WAIT_POLICY": "passive"}).trace


def assert_totals(process, time_ns):
    """Splitting a span must not change its time. A late release is cut short only in exports."""
    for kind in counts(process):
        expected = total_s(process, kind)
        if kind in ("critical", "ordered"):
            assert 0 < time_ns[kind] / 1e9 <= expected + 1e-6
        else:
            assert time_ns[kind] / 1e9 == pytest.approx(expected, abs=1e-6), kind


def test_csv(program, small):
    export("csv", "out.csv", small)
    rows, process = read_csv("out.csv"), info(small)
    found, time_ns = collections.Counter(), collections.Counter()
    for row in rows:
        found[row["kind"]] += 1
        time_ns[row["kind"]] += int(row["duration_s"].replace(".", ""))
    assert len(counts(process)) == 15
    assert {kind: found[kind] for kind in counts(process)} == counts(process)
    assert_totals(process, time_ns)

    assert {row["thread_name"] for row in rows} == {THREAD, "thread 1"}
    assert {(row["rank"], row["pid"]) for row in rows} == {("", str(process["pid"]))}
    chunks = [row for row in rows
              if row["kind"] == "chunk" and row["line"] == str(program.line("the loop"))]
    assert {row["file"] for row in chunks} == {str(program.source)}
    assert sorted((row["first_iteration"], row["iterations"]) for row in chunks) == sorted(
        [(first, "2") for first in "0246"] * STEPS)
    assert [(row["device"], row["data"]) for row in rows if row["name"] == "kernel"] == [
        ("GPU 0", "-1"), ("GPU 0", "0"), ("GPU 0", "1")]
    assert all((row["wait_s"] != "") == (row["kind"] in ("critical", "lock", "ordered"))
               for row in rows)
    names = [row["name"] for row in rows if row["kind"] == "user"][-len(NAMES):]
    assert names == ["'" + name if name.strip()[0] in "=@" else name for name in AS_TEXT]


def test_perfetto(program, small):
    export("perfetto", "out.json", small)
    slices, process = read_perfetto("out.json"), info(small)
    time_ns = collections.Counter()
    for piece in slices:
        time_ns[piece.details["kind"]] += piece.duration_ns
    assert_totals(process, time_ns)

    assert {piece.thread for piece in slices} == {THREAD, "thread 1", "omptlog"}
    assert [piece.name for piece in slices if piece.thread == THREAD][-len(NAMES):] == AS_TEXT
    line = program.line("the critical section")
    for name in (f"critical exported.c:{line}", f"critical wait exported.c:{line}"):
        assert [(piece.details["file"], piece.details["line"]) for piece in slices
                if piece.name == name] == [(str(program.source), line)] * 8 * STEPS
    pieces = [piece.details.get("continued", False) for piece in slices
              if piece.name == "straddles"]
    assert pieces.count(False) == STEPS and pieces.count(True) >= STEPS
    (pause,) = [piece for piece in slices if piece.name == "recording paused"]
    assert pause.duration_ns >= 1_900_000


def test_otf2(program, small):
    assert "out/traces.otf2" in export("otf2", "out", small).stderr
    export("perfetto", "out.json", small)
    slices = read_otf2("out/traces.otf2")

    def outline(pieces):
        return [(piece.process, piece.thread, piece.name, piece.start_ns, piece.duration_ns)
                for piece in sorted(pieces, key=lambda piece: piece.thread)
                if piece.thread != "omptlog"]

    assert outline(slices) == outline(read_perfetto("out.json"))
    roles = {piece.name.split(" exported.c:")[0]: piece.details["role"] for piece in slices}
    assert roles.items() >= {
        "parallel": "PARALLEL", "barrier": "BARRIER", "implicit barrier": "IMPLICIT_BARRIER",
        "loop": "LOOP", "critical wait": "CRITICAL", "critical": "CRITICAL_SBLOCK",
        "ordered wait": "ORDERED", "sections": "SECTIONS", "section": "SECTION",
        "single": "SINGLE", "masked": "MASTER", "task": "TASK", "taskwait": "TASK_WAIT",
        "solve": "CODE"}.items()
    region = next(piece.details for piece in slices if piece.details["role"] == "PARALLEL")
    assert region.items() >= {"paradigm": "OpenMP", "file": str(program.source), "team_size": 2,
                              "line": program.line("the region")}.items()
    assert [(piece.details["description"], piece.details["data"]) for piece in slices
            if piece.name == "kernel"] == [("GPU 0", -1), ("GPU 0", 0), ("GPU 0", 1)]
    assert otf2_print("out/traces.otf2").count("MEASUREMENT_ON_OFF") == 2 * 2


def test_sqlite(program, small):
    export("sqlite", "out.db", small)
    assert_sound("out.db")
    process = info(small)
    found = dict(query("out.db", "SELECT kind, count(*) FROM spans GROUP BY kind"))
    assert {kind: found[kind] for kind in counts(process)} == counts(process)
    assert dict(query("out.db", "SELECT kind, sum(count) FROM totals GROUP BY kind "
                      "HAVING sum(count)")) == counts(process)
    assert_totals(process, dict(query("out.db",
                                      "SELECT kind, sum(duration_ns) FROM spans GROUP BY kind")))
    assert query("out.db", "SELECT name, value FROM parameters") == [("steps", STEPS)]
    assert query("out.db", "SELECT number, name FROM threads") == [(0, THREAD), (1, "thread 1")]
    assert query("out.db", "SELECT rank, pid FROM processes") == [(None, process["pid"])]
    assert query("out.db", "SELECT count(*) FROM pauses") == [(1,)]
    assert {name for name, in query("out.db", "SELECT name FROM sites")} >= set(AS_TEXT)
    assert query("out.db", "SELECT DISTINCT file, line FROM spans JOIN sites ON site = id "
                 "WHERE kind = 'critical'") == [
        (str(program.source), program.line("the critical section"))]
    assert query("out.db", "SELECT p.name, s.name, d.name FROM sites s "
                 "JOIN sites p ON p.id = s.parent JOIN devices d ON d.id = s.device") == [
        ("solve", "kernel", "GPU 0")]


def test_otf2_of_many_buffers(large):
    export("otf2", "app.otf2", large)
    assert os.path.getsize("app/0.evt") > 4 << 20, "libotf2 buffers this much of a file"
    assert otf2_print("-L", 0, "app.otf2").count('Region: "kernel"') == 2 * LARGE_STEPS


def test_range(small):
    export("csv", "all.csv", small)
    kernel = [row for row in read_csv("all.csv") if row["name"] == "kernel"][1]
    start_ns, duration_ns = (int(kernel[key].replace(".", "")) for key in ("start_s", "duration_s"))
    span = ("--from", f"{start_ns + 1}ns", "--to", f"{start_ns + duration_ns - 1}ns")
    with open("part.csv", "w") as file:
        export("csv", "-", *span, small, stdout=file)
    assert [(row["data"], row["cut"]) for row in read_csv("part.csv")
            if row["name"] == "kernel"] == [("0", "clipped")]
    export("perfetto", "part.json", *span, small)
    export("otf2", "part.otf2", *span, small)
    for slices in (read_perfetto("part.json"), read_otf2("part.otf2")):
        assert [piece.duration_ns for piece in slices if piece.name == "solve"] == [duration_ns - 2]


def test_truncated_trace(program):
    result = trace(program, 300, env={"OMPTLOG_MAX_RECORDS": "2K", "OMP_WAIT_POLICY": "passive"})
    assert "truncated" in export("sqlite", "out.db", result.trace).stderr
    (kept,), (all_calls,) = (
        query("out.db", f"SELECT {calls} JOIN sites ON site = id WHERE name = 'kernel'")[0]
        for calls in ("count(*) FROM spans", "sum(count) FROM totals"))
    assert 0 < kept < all_calls == 300
    export("otf2", "out.otf2", result.trace)
    assert read_otf2("out.otf2")

    dropped = [(round(gap["start_s"] * 1e9), round(gap["end_s"] * 1e9))
               for gap in info(result.trace)["dropped"]]
    rows = query("out.db", "SELECT d.start_ns, d.end_ns, work_ns + barrier_ns FROM dropped d "
                           "JOIN threads ON thread = id WHERE number = 0")
    assert [row[:2] for row in rows] == dropped != []
    assert 0 < sum(row[2] for row in rows) <= sum(end - start for start, end in dropped)
    export("csv", "out.csv", result.trace)
    assert [round(float(row["start_s"]) * 1e9) for row in read_csv("out.csv")
            if (row["kind"], row["thread"]) == ("dropped", "1")] == [start for start, _ in dropped]
    export("perfetto", "out.json", result.trace)
    assert [piece.duration_ns for piece in read_perfetto("out.json")
            if piece.name == "dropped from the timeline"] == [end - start for start, end in dropped]
    off_ns = re.findall(rf"MEASUREMENT_ON_OFF +{1 << 32} +(\d+) +Mode: OFF", otf2_print("out.otf2"))
    assert len({start for start, _ in dropped} - set(map(int, off_ns))) <= 1  # but in the pause


def files():
    return {path: path.is_file() and path.read_bytes() for path in pathlib.Path().rglob("*")}


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))


@pytest.mark.parametrize("format", FORMATS)
def test_failure_changes_nothing(format, small, large):
    for _ in ("with no earlier export", "with one"):
        before = files()
        result = export(format, "out", large, preexec_fn=limit_file_size, status=1)
        assert result.stderr.startswith("omptlog: cannot write out: ")
        assert result.stderr.count("\n") == 1
        assert files() == before
        export(format, "out", small)


def has_open(pid, name):
    with contextlib.suppress(OSError):  # a descriptor may close as we look
        return any(path.readlink().name == name
                   for path in pathlib.Path(f"/proc/{pid}/fd").iterdir())


@contextlib.contextmanager
def waiting_for_database(path):
    with subprocess.Popen([OMPTLOG, "export", "--format=sqlite", "-o", "out.db", path],
                          stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: process.poll() is not None or has_open(process.pid, "out.db"))
        yield process


def test_an_export_outlives_the_failure_of_the_one_before(small):
    """That one had created the file, and so removes it."""
    holder = sqlite3.connect("out.db")
    holder.execute("BEGIN EXCLUSIVE")
    with waiting_for_database(small) as process:
        os.unlink("out.db")
        holder.close()
        assert "is now experiment 1" in process.stderr.read()
    assert query("out.db", "SELECT count(*) FROM experiments") == [(1,)]


def test_interruption_changes_nothing(large):
    """The export has to wait for our lock, so the signal is sure to arrive before it ends."""
    holder = sqlite3.connect("out.db")
    holder.execute("BEGIN EXCLUSIVE")
    with waiting_for_database(large) as process:
        process.terminate()
        assert process.stderr.read() == "omptlog: cannot write out.db: interrupted\n"
    holder.close()
    assert process.returncode == -signal.SIGTERM
    assert files() == {pathlib.Path("out.db"): b""}


@pytest.mark.parametrize("format", FORMATS)
def test_missing_directory(format, small):
    assert export(format, "no/out", small, status=1).stderr.lower() == (
        "omptlog: cannot write no/out: no such file or directory\n")


def test_replacing_keeps_links_and_permissions(small):
    pathlib.Path("private.csv").touch(0o600)
    os.symlink("private.csv", "link.csv")
    export("csv", "link.csv", small)
    assert os.path.islink("link.csv") and os.stat("private.csv").st_mode & 0o777 == 0o600
    assert read_csv("private.csv")


def test_link_leads_to_a_new_file(small):
    os.mkdir("scratch")
    os.symlink("scratch/link.csv", "link.csv")
    os.symlink("big.csv", "scratch/link.csv")
    export("csv", "link.csv", small)
    assert os.path.islink("link.csv") and read_csv("scratch/big.csv")

    os.symlink("loop.csv", "loop.csv")
    assert "symbolic links" in export("csv", "loop.csv", small, status=1).stderr


def test_pipe_is_written_through(small):
    os.mkfifo("pipe")
    with subprocess.Popen(["timeout", "60", "cp", "pipe", "copy.json"]):
        export("perfetto", "pipe", small)
    assert pathlib.Path("pipe").is_fifo() and read_perfetto("copy.json")


@pytest.mark.parametrize("taken", ["app", "app/source.c", "app.def"])
def test_otf2_replaces_only_an_archive(taken, small):
    pathlib.Path(taken).parent.mkdir(exist_ok=True)
    pathlib.Path(taken).write_text("mine")
    before = files()
    assert "is taken" in export("otf2", "app.otf2", small, status=1).stderr
    assert files() == before


@pytest.mark.parametrize("arguments, message", [
    (["-o", "out"], "--format is missing"),
    (["--format", "csv"], "-o is missing"),
    (["--format", "perfeto", "-o", "out"], "Did you mean 'perfetto'?"),
    (["--format", "paraver", "-o", "out"], "expected perfetto, otf2, sqlite or csv"),
    (["--format", "CSV", "-o", "app.tlog"], "is the name of a trace"),
    (["--format", "csv", "-o", "alias"], "would overwrite the trace"),
    (["--format", "otf2", "-o", "-"], "cannot be written to standard output"),
    (["--format", "sqlite", "-o", "out.db.gz"], "cannot be compressed"),
    (["--format", "sqlite", "-o", "out", "--to", "1ms"], "whole runs"),
])
def test_wrong_usage(arguments, message, small):
    os.symlink(small, "alias")
    assert message in omptlog("export", *arguments, small, status=2).stderr
    assert os.listdir() == ["alias"] and os.path.islink("alias")
