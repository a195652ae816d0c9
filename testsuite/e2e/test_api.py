"""Named regions, from C, C++ and Fortran, with and without OpenMP."""

import pathlib
import re

import pytest

import harness
from events import events, field, left_open
from harness import build, count, execute, info, omptlog_json, processes, trace

PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def named(case, toolchain=harness.CLANG_14, **env):
    return trace(build("api/named.c", toolchain, api=True), case, env={**PASSIVE, **env})


def calls(path):
    return {region["name"]: region["ncalls"] for region in omptlog_json("summary", path)["regions"]}


def test_regions_share_the_timeline_with_openmp(toolchain):
    result = named("usual", toolchain)
    process = info(result.trace, toolchain)
    assert (process["name"], process["parameters"]) == ("first try", {"size": 1024})
    assert [thread["name"] for thread in process["threads"]] == ["boss", "hand"]
    assert (count(process, "user"), count(process, "mark"), process["regions"]) == (5, 1, 1)
    kernels = [event for event in events(result.trace, "user", "begin") if "GPU 0" in event.text]
    assert sorted(int(field(event, "data")) for event in kernels) == [-1, 0, 1, 2]
    order = [(event.edge, event.kind) for event in events(result.trace)
             if event.kind in ("user", "fork", "mark")]
    assert order[:2] == [("begin", "user"), ("begin", "fork")]
    assert order[-3:] == [("end", "fork"), ("event", "mark"), ("end", "user")]
    assert calls(result.trace).items() >= {"total": 1, "kernel": 4}.items()
    assert [path.name for path in pathlib.Path().iterdir()] == ["trace.tlog"]


def test_the_users_name_for_the_experiment_wins():
    assert info(named("usual", OMPTLOG_NAME="mine").trace)["name"] == "mine"


@pytest.mark.parametrize("case", ("usual", "mistakes", "paused"))
def test_inert_unless_recording_is_on(toolchain, case):
    result = execute(build("api/named.c", toolchain, api=True), case, env=PASSIVE)
    assert result.stderr == "" and list(pathlib.Path().iterdir()) == []


@pytest.mark.parametrize("value", ("1", ""))
def test_ompc_log_switches_it_on(clang, value):
    execute(build("api/named.c", clang, api=True), "usual", env={"OMPC_LOG": value, **PASSIVE})
    (path,) = pathlib.Path().iterdir()
    assert re.fullmatch(r"named\.\d+\.tlog", path.name) and info(path)["regions"] == 1


def test_each_mistake_is_reported_once():
    result = named("mistakes", OMPTLOG_QUIET=1)
    messages = result.stderr.splitlines()
    assert len(messages) == 5
    for message, cause in zip(messages, ("never begun", "NULL", "NULL", "too long", "forgotten")):
        assert cause in message
    assert calls(result.trace) == {"x" * 1024: 3, "outer": 3, "forgotten": 3}
    assert left_open(result.trace) == []


def assert_one_gap(path):
    process = info(path)
    (gap,) = process["pauses"]
    assert (process["regions"], count(process, "parallel"), count(process, "mark")) == (5, 10, 0)
    assert [event for event in events(path, edge="begin")
            if gap["start_s"] < event.time < gap["end_s"]] == []
    assert left_open(path) == []


def test_pause_and_resume(toolchain):
    assert_one_gap(named("paused", toolchain).trace)


def test_omp_control_tool(clang):
    result = named("controlled", clang)
    assert result.stdout == "210\n"
    assert_one_gap(result.trace)


def test_a_pause_inside_constructs(toolchain):
    path = named("inside", toolchain).trace
    process = info(path)
    assert len(process["pauses"]) == 2 and left_open(path) == []
    assert (process["regions"], count(process, "parallel")) == (1, 2)
    assert (count(process, "chunk"), count(process, "user")) == (10, 1)


def test_a_region_from_one_pause_to_the_next():
    process = info(named("between").trace)
    assert count(process, "user") == 1 and harness.total_s(process, "user") >= 0.001


@pytest.mark.parametrize("keep", ("first", "last"))
def test_endless_pauses_and_parameters_stay_within_the_size_limit(keep):
    path = named("restless", OMPTLOG_MAX_SIZE="20KB", OMPTLOG_KEEP=keep).trace
    process = info(path)
    assert path.stat().st_size <= 20000
    assert (count(process, "user"), process["parameters"]) == (20000, {"step": 19999})
    assert (process["timeline"]["start_s"] > 0) == (keep == "last")


def test_a_thread_that_starts_after_the_truncation():
    process = info(named("late", OMPTLOG_MAX_RECORDS=100).trace)
    assert process["truncated"] and not process["damaged"] and count(process, "parallel") == 2


def test_a_handle_serves_a_forked_child():
    parent, child = processes(named("forked").trace)
    assert count(parent, "user") == count(child, "user") == 1
    assert calls("trace.tlog") == {"parent": 1, "defined before": 1}


@pytest.mark.parametrize("keep", ("first", "last"))
def test_totals_cover_a_truncated_run(keep):
    path = named("many", OMPTLOG_MAX_RECORDS=1000, OMPTLOG_KEEP=keep).trace
    assert info(path)["truncated"] and calls(path) == {"outer": 1, "inner": 50000}


def test_plain_threads_without_openmp():
    program = build("api/pthreads.c", harness.GCC, api=True, openmp=False)
    execute(program, env={"OMPC_LOG": 1, "OMPTLOG_OUTPUT": "direct.tlog"})
    for path in ("direct.tlog", trace(program).trace):
        threads = {thread["name"]: thread["kinds"]["user"]["count"]
                   for thread in info(path)["threads"]}
        assert threads == {"thread 0": 1, "reader": 5, "書き手": 5}


@pytest.mark.parametrize("compiler", (harness.CLANG_14, harness.GCC), ids=str)
def test_the_scope_guard(compiler):
    path = trace(build("api/scope.cpp", compiler, api=True, openmp=False)).trace
    found = [event for event in events(path) if event.kind in ("user", "mark")]
    assert [event.edge for event in found] == ["begin", "begin", "end", "event", "end"]
    assert field(found[1], "data") == "7" and "data=" not in found[0].text


def test_the_fortran_module():
    path = trace(build("api/module.f90", harness.GCC, api=True), env=PASSIVE).trace
    process = info(path)
    assert (process["name"], process["threads"][0]["name"]) == ("from Fortran", "boss")
    assert process["parameters"] == {"n": 3, "x": 0.5, "y": 0.25}
    assert calls(path).items() >= {"total": 1, "kernel": 3, "plain": 1}.items()
    assert count(process, "mark") == 1
    assert sorted(field(event, "data") for event in events(path, "user", "begin")
                  if "GPU 0" in event.text) == ["1", "1", "2"]


def test_dump_aligns_names_by_their_width():
    path = trace(build("api/pthreads.c", api=True, openmp=False)).trace
    lines = harness.omptlog("dump", path).stdout.splitlines()
    assert {line[15:line.index("begin")] for line in lines if "begin" in line} == {
        "thread 0  ", "reader    ", "書き手    "}
