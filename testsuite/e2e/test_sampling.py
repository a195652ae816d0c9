"""Under `omptlog run`, stack samples name the lines that the time goes to.

The programs work for fixed CPU times, so the margins need only allow for sampling itself.
"""

import json
import os
import pathlib
import platform
import re
import shutil
import signal

import pytest

from export_readers import assert_sound, export, query, read_csv, read_perfetto
from harness import CLANG_14, GCC, OMPTLOG, build, info, omptlog, omptlog_json, started, trace
from test_mpi import MPIRUN
from watching import wait_until

PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def lines(toolchain, *flags):
    return build("sampling/lines.c", toolchain, *flags)


def sampled(program, *arguments, **options):
    return trace(program, *arguments, through_run=True, **options)


def hot(path, *options):
    return omptlog_json("report", *options, path)["hot"]


def at(entries, program, mark):
    (entry,) = [entry for entry in entries
                if (entry["file"], entry["line"]) == (str(program.source), program.line(mark))]
    return entry


def about(seconds):
    return pytest.approx(seconds, rel=0.35)


def assert_known_times(entries, program, copies=1):
    assert at(entries, program, "/* inlined */")["time_s"] == about(0.6 * copies)
    assert at(entries, program, "/* parsing */")["time_s"] == about(0.3 * copies)


def test_lines_callees_and_callers(runtime):
    program = lines(runtime)
    result = sampled(program, env={"OMP_WAIT_POLICY": "active"})
    entries = hot(result.trace)
    assert_known_times(entries, program)
    # The first thread's 0.4 s of spinning at the barrier are nowhere.
    assert sum(entry["time_s"] for entry in entries[2:]) < 0.15

    computing, parsing = entries[:2]
    assert (computing["function"], computing["callee"]) == ("inner", None)
    assert [(caller["function"], caller["line"]) for caller in computing["callers"]] == [
        ("kernel", program.line("/* inlines */")), ("solve", program.line("/* in the region */")),
        ("solve", program.line("/* region */")), ("main", program.line("/* solves */"))]
    assert (parsing["function"], parsing["callee"]) == ("prepare", "strtod")
    assert f"lines.c:{parsing['line']} in prepare, calling strtod\n" in result.stderr
    assert os.listdir() == ["trace.tlog"]


def test_findings_and_sites_have_their_own_lines(toolchain):
    program = lines(toolchain)
    path = sampled(program, env=PASSIVE).trace
    findings = {finding["cause"]: finding
                for finding in reversed(omptlog_json("report", path)["findings"])}
    assert findings["serial"]["hot"][0]["line"] == program.line("/* parsing */")
    assert findings["imbalance"]["hot"][0]["line"] == program.line("/* inlined */")
    assert "inner" not in [entry["function"] for entry in findings["serial"]["hot"]]

    page = omptlog("report", "--site", f"lines.c:{program.line('/* region */')}", path).stdout
    assert re.search(rf"^ *(9\d|100)% +{program.line('/* in the region */')} +kernel", page, re.M)
    assert omptlog("report", "--site", f"lines.c:{program.line('/* inlined */')}",
                   path).stdout == page


def test_a_sleeping_thread(toolchain):
    program = lines(toolchain)
    entries = hot(sampled(program, "sleep", env=PASSIVE).trace)
    entry = at(entries, program, "/* sleeping */")
    assert entry["callee"] == "usleep" and entry["asleep_s"] == about(0.6)
    # The other thread slept as long, at the barrier.
    assert sum(other["time_s"] for other in entries[1:]) < 0.2


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the library's system call is x86's")
def test_sleep_in_a_library_with_frame_pointers(toolchain):
    program = lines(toolchain)
    library = build("sampling/library.c", toolchain, "-g0", "-DSLEEPS", "-fno-omit-frame-pointer",
                    shared=True)
    entry = at(hot(sampled(program, library).trace), program, "/* calling the library */")
    assert entry["asleep_s"] == about(0.6)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only its registers tell")
def test_time_in_the_kernel(toolchain):
    program = lines(toolchain)
    entries = hot(sampled(program, "kernel").trace)
    faulting, discarding, computing = (at(entries, program, f"/* {mark} */")
                                       for mark in ("faulting", "discarding", "inlined"))
    assert faulting["time_s"] + discarding["time_s"] == about(0.6)
    assert faulting["kernel_s"] > 0.3 * faulting["time_s"]
    assert discarding["kernel_s"] > 0.5 * discarding["time_s"] and discarding["callee"] == "madvise"
    assert computing["kernel_s"] < 0.2 * computing["time_s"]


@pytest.mark.parametrize("argument, mark", (
    ("directive", "/* adding */"), ("class", "/* counting */"), ("bins", "/* binning */"),
    ("reduction", None), ("alone", None)))
def test_atomic_updates(toolchain, argument, mark):
    program = build("sampling/atomics.cpp", toolchain)
    report = omptlog_json("report", sampled(program, argument).trace)
    findings = [finding for finding in report["findings"] if "atomic" in finding["evidence"]]
    assert [finding["cause"] for finding in findings] == ["contention"] * bool(mark)
    # Compilers differ on whether the directive or its statement has the instruction.
    assert not mark or 0 <= program.line(mark) - findings[0]["hot"][0]["line"] <= 1


def test_system_headers_are_not_the_users_code(toolchain):
    program = build("sampling/headers.cpp", toolchain)
    first = hot(sampled(program).trace)[0]
    assert first["line"] == program.line("/* sorting */") and first["time_s"] == about(0.4)
    assert first["callee"].startswith("std::sort")


def test_a_region_in_a_library_is_the_users_call(toolchain):
    program = lines(toolchain)
    library = build("sampling/library.c", toolchain, "-g0", shared=True)
    first = hot(sampled(program, library).trace)[0]
    assert first["line"] == program.line("/* calling the library */")
    assert (first["callee"], first["library"]) == ("library_entry", str(library))
    assert first["time_s"] == about(0.4)


def test_libraries_that_take_each_others_place():
    libraries = [build("sampling/library.c", CLANG_14, f"-DWORK={name}", shared=True)
                 for name in ("first_work", "other_work")]
    dumped = omptlog("dump", "--all", sampled(lines(CLANG_14), *libraries).trace).stdout
    for name in ("first_work", "other_work"):
        weights = re.findall(rf"stack weight=([\d.]+) running library.c:\d+ in {name} <", dumped)
        assert sum(map(float, weights)) == about(0.4)


def test_without_debug_information_functions_are_named():
    entries = hot(sampled(lines(GCC, "-g0")).trace)
    assert [(entry["file"], entry["function"], entry["callee"]) for entry in entries[:2]] == [
        (None, "kernel", None), (None, "prepare", "strtod")]


def test_an_interpreter_has_its_library_calls_named():
    library = build("sampling/library.c", GCC, "-g0", shared=True)
    script = f"import ctypes; ctypes.CDLL('{library}').library_entry(ctypes.c_double(0.3))"
    result = omptlog("run", "-o", "trace.tlog", "/usr/bin/python3", "-c", script)
    first = hot("trace.tlog")[0]
    assert (first["file"], first["callee"], first["time_s"]) == (None, "library_entry", about(0.6))
    assert "library_entry of liblibrary" in result.stderr


def test_behind_a_script(toolchain):
    program = lines(toolchain)
    script = f"i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; {program}; ls; {program}"
    omptlog("run", "-o", "traces", "sh", "-c", script, env=PASSIVE)
    assert_known_times(hot("traces"), program, copies=2)
    assert [path.suffix for path in pathlib.Path("traces").iterdir()] == [".tlog"] * 2


def test_under_mpirun():
    program = lines(GCC)
    omptlog("run", "-o", "traces", *MPIRUN, "-n", 3, program, env=PASSIVE)
    assert_known_times(hot("traces"), program, copies=3)
    assert len(os.listdir("traces")) == 3


def test_a_forked_child(toolchain):
    program = lines(toolchain)
    path = sampled(program, "fork", output="traces", env=PASSIVE).trace
    assert at(hot(path), program, "/* inlined */")["time_s"] == about(0.6)


def test_without_preloading():
    program = lines(CLANG_14)
    omptlog("run", "--no-swap", "-o", "trace.tlog", program)
    assert at(hot("trace.tlog"), program, "/* inlined */")["time_s"] == about(0.6)


def test_beyond_a_truncated_timeline(toolchain):
    program = lines(toolchain)
    path = sampled(program, env={"OMPTLOG_MAX_RECORDS": 1, "OMP_WAIT_POLICY": "active"}).trace
    entries = hot(path)
    assert info(path)["truncated"]
    assert_known_times(entries, program)
    assert sum(entry["time_s"] for entry in entries[2:]) < 0.15


def test_the_lines_are_stored():
    program = lines(GCC)
    shutil.copy(program, "copy")
    omptlog("run", "-o", "trace.tlog", "./copy")
    os.unlink("copy")
    assert_known_times(hot("trace.tlog"), program)


@pytest.mark.parametrize("options, env", ((["--no-sampling"], {"OMPTLOG_SAMPLING": 1}),
                                          ([], {"OMPTLOG_SAMPLING": "off"})))
def test_switched_off(options, env):
    result = omptlog("run", "-o", "trace.tlog", *options, lines(GCC), "sleep", env=env)
    assert hot("trace.tlog") == [] and "Hot lines" not in result.stderr


def test_only_run_can_sample(toolchain):
    assert "sampled" not in trace(lines(toolchain), "sleep").stderr
    result = trace(lines(toolchain), "sleep", output="asked.tlog", env={"OMPTLOG_SAMPLING": 1})
    assert "only `omptlog run`" in result.stderr and hot(result.trace) == []


def test_dump_and_the_exports_have_the_same_samples():
    program = lines(GCC)
    name = 'a "hostile", \\name'
    library = shutil.copy(build("sampling/library.c", GCC, "-g0", shared=True), name)
    path = sampled(program, f"./{library}", env=PASSIVE).trace
    dumped = sorted((round(float(time) * 1e9), round(float(weight) * 1e9), state == "asleep", stack)
                    for time, weight, state, stack in re.findall(
                        r"([\d.]+) .* stack weight=([\d.]+) (\w+) (.*)",
                        omptlog("dump", "--all", path).stdout))
    assert sum(weight for _, weight, _, stack in dumped
               if stack.startswith("first_work") and name in stack) == about(0.4e9)

    for format, output in (("csv", "out.csv"), ("perfetto", "out.json"), ("sqlite", "out.db")):
        export(format, output, path)
    rows = [row for row in read_csv("out.csv") if row["kind"] == "stack"]
    assert sorted((round(float(row["start_s"]) * 1e9), round(float(row["weight_s"]) * 1e9),
                   row["asleep"] == "1", row["stack"]) for row in rows) == dumped
    assert str(program.line("/* calling the library */")) in {row["line"] for row in rows}
    assert sorted((piece.start_ns, piece.details["weight_ns"], piece.details["asleep"],
                   piece.details["stack"]) for piece in read_perfetto("out.json")
                  if piece.details["kind"] == "stack") == dumped
    assert sorted(query("out.db", "SELECT time_ns, weight_ns, asleep, calls "
                        "FROM stack_samples JOIN stacks ON id = stack")) == dumped
    assert_sound("out.db")
    query("out.db", "DELETE FROM experiments")
    assert query("out.db", "SELECT id FROM stacks UNION SELECT stack FROM stack_samples") == []


def computed_s():
    result = omptlog("report", "--json", "trace.tlog", status=None)
    return result.returncode == 0 and sum(entry["time_s"]
                                          for entry in json.loads(result.stdout)["hot"])


def test_samples_survive_a_kill_and_hold_no_data():
    def assert_no_secret():
        assert all(b"abcdefgh" not in path.read_bytes() for path in pathlib.Path().iterdir())

    with started(OMPTLOG, "run", "-o", "trace.tlog", lines(GCC), "secret") as process:
        wait_until(lambda: computed_s() > 0.3)
        os.killpg(process.pid, signal.SIGKILL)
    wait_until(lambda: not info("trace.tlog")["running"])
    before = hot("trace.tlog")
    assert before[0]["function"] == "inner"
    assert sorted(os.listdir()) == ["trace.tlog", "trace.tlog.live", "trace.tlog.live.samples"]
    assert_no_secret()
    omptlog("resolve", "trace.tlog")
    assert hot("trace.tlog") == before and os.listdir() == ["trace.tlog"]
    assert_no_secret()


def test_a_small_size_limit_lowers_the_rate():
    program = lines(GCC)
    omptlog("run", "--max-size", "64KB", "-o", "trace.tlog", "timeout", 3, program, "secret",
            status=124)
    dumped = omptlog("dump", "--all", "trace.tlog").stdout
    weights = [float(weight) for weight in re.findall(r"stack weight=([\d.]+)", dumped)]
    assert len(weights) < 400 and max(weights) >= 0.016
    assert os.path.getsize("trace.tlog") < 64000
