"""The program notices nothing, and no way of ending loses an event."""

import collections
import functools
import os
import pathlib
import re
import shutil
import signal
import subprocess

import pytest

import harness
from events import events, left_open, region_ends
from harness import build, count, counts, execute, info, omptlog, omptlog_json, processes, trace
from watching import progress, running, wait_until

PASSIVE = {"OMP_WAIT_POLICY": "passive"}


@pytest.fixture(autouse=True, params=("unsampled", "sampled"))
def sampling(request, monkeypatch):
    """Each case runs a second time as if under `omptlog run`, an idle one of which unwinds."""
    if request.param == "unsampled":
        yield
        return
    with harness.started(harness.OMPTLOG, "run", "sh", "-c", "echo $OMPTLOG_RUN; exec sleep 600",
                         stderr=subprocess.DEVNULL) as run:
        variables = {"OMPTLOG_RUN": run.stdout.readline().strip(), "OMPTLOG_SAMPLING": 1}
        monkeypatch.setattr(harness, "environment",
                            functools.partial(harness.environment, **variables))
        yield


def hazard(name, toolchain, *arguments, env=None, **options):
    program = build(f"hazards/{name}" + ".c" * ("." not in name), toolchain)
    return trace(program, *arguments, env={**PASSIVE, **(env or {})}, **options)


def regions_of_four(process):
    """How many ordinary regions (see regions.h) the process has, all of them complete."""
    n = process["regions"]
    assert counts(process) == {"parallel": 4 * n, "barrier": 8 * n, "critical": 4 * n}
    return n


def files():
    return sorted(path.name for path in pathlib.Path().iterdir() if path.suffix != ".samples")


ORDINARY = [
    ("plain", "", "entries=40", 10),
    ("own_signals", "", "entries=40 faults=1 requests=2 waited=1 handlers=kept", 10),
    ("lifecycle", "chdir", "entries=20", 5),
    ("lifecycle", "soft", "entries=20", 5),
]


@pytest.mark.parametrize("name, argument, stdout, regions", ORDINARY)
def test_ordinary_regions_survive(runtime, name, argument, stdout, regions):
    result = hazard(name, runtime, argument)
    process = info(result.trace, runtime)
    assert result.stdout == stdout + "\n"
    assert regions_of_four(process) == regions and not process["abrupt"]
    assert files() == ["trace.tlog"]
    assert re.fullmatch(r"omptlog: wrote trace\.tlog \(4 threads, \d+ kB\)\n", result.stderr)


def test_a_hard_pause(runtime):
    result = hazard("lifecycle", runtime, "hard")
    process = info(result.trace, runtime)
    assert result.stdout == "entries=20\n" and not process["abrupt"]
    # libomp never starts a tool a second time.
    assert (process["regions"], count(process, "chunk")) == ((4, 8) if runtime.is_gcc else (3, 0))


COUNTED = [
    ("failed_test_lock", "", "failures=60 entries=4", 1, {"parallel": 4, "barrier": 12, "lock": 6}),
    ("odd_tasks", "untied", "entries=60", 1, {"task": 60, "critical": 60, "barrier": 4}),
    ("odd_tasks", "detached", "entries=8", 1, {"task": 8, "critical": 8, "barrier": 4}),
    ("pthread_teams", "", "entries=600 open=ok", 300, {"parallel": 600, "barrier": 1200,
                                                       "critical": 600}),
    ("cancellation", "", "entries=4 unreachable=0", 4, {"parallel": 16, "critical": 4, "task": 11}),
    ("no_space", "roomy", "entries=200008 errno=kept", 2, {"critical": 200008}),
    ("nesting", "active", "entries=800", 700, {"parallel": 1400, "barrier": 1400, "critical": 800}),
    ("nesting", "deep", "entries=2", 1199, {"parallel": 1200, "barrier": 2, "critical": 2}),
    ("nesting", "deep_tasks", "entries=1", 0, {"task": 5000, "taskwait": 5000, "critical": 1}),
    ("nesting", "targets", "entries=5", 1, {"parallel": 2, "barrier": 2, "task": 3, "masked": 0}),
    ("nesting", "dependent_waits", "entries=20", 5, {"task": 60, "taskwait": 40, "critical": 20}),
    ("nesting", "many_locks", "entries=0", 0, {"lock": 200000}),
    ("nesting", "crowd", "entries=900", 3, {"parallel": 900, "barrier": 900, "critical": 900}),
    ("exceptions.cpp", "", "caught=8 destroyed=10", 2, {"parallel": 4, "task": 8}),
]


@pytest.mark.parametrize("full_teams", (1, 255, 256, 257, 512))
def test_every_part_of_a_region_ends_at_its_join(runtime, full_teams):
    """A thread describes its regions in a ring of 256, where a worker later looks the join up."""
    ends = region_ends(hazard("nesting", runtime, "left_out", full_teams).trace)
    assert [len(times) for times in ends] == [3] * full_teams + [2] * 600 + [3]
    assert all(len(set(times)) == 1 for times in ends)


def test_nested_regions_do_not_reuse_the_description_of_the_outer_one(runtime):
    ends = [times for times in region_ends(hazard("nesting", runtime, "lapped").trace)
            if len(times) == 2]
    assert len(ends) == 150 and all(first == second for first, second in ends)


def test_a_workers_destructors_come_after_its_last_region(runtime):
    path = trace(build("hazards/thread_local.cpp", runtime, api=True), env=PASSIVE).trace
    ((first, second),) = region_ends(path)
    assert first == second and count(info(path), "mark") == 2


@pytest.mark.parametrize("name, argument, stdout, regions, kinds", COUNTED)
def test_odd_constructs_are_counted_and_closed(runtime, name, argument, stdout, regions, kinds):
    result = hazard(name, runtime, argument, env={"OMP_CANCELLATION": "true"})
    process = info(result.trace, runtime)
    assert result.stdout == stdout + "\n"
    assert process["regions"] == regions
    assert {kind: count(process, kind) for kind in kinds} == kinds
    assert not process["abrupt"] and not process["truncated"]
    assert left_open(result.trace) == []


@pytest.mark.parametrize("argument, tasks", (("untied", 60), ("detached", 8)))
@pytest.mark.parametrize("threads", (1, 4))
def test_every_task_finishes_once(runtime, argument, tasks, threads):
    path = hazard("odd_tasks", runtime, argument, env={"OMP_THREAD_LIMIT": threads}).trace
    finished = [event for event in events(path) if event.kind == "task_done"
                or (event.kind == "task" and "status=complete" in event.text)]
    assert len(finished) == tasks


def test_teams(runtime):
    leaders = 1 if runtime.is_gcc else 2  # libgomp runs the teams in turn
    result = hazard("nesting", runtime, "teams", env={"KMP_TEAMS_THREAD_LIMIT": 4})
    process = info(result.trace)
    assert result.stdout == "entries=10\n"
    assert (process["regions"], count(process, "parallel")) == (1 + 2 + 1, leaders + 4 + 2)
    times = [event.time for event in events(result.trace) if event.kind in ("parallel", "barrier")]
    assert max(b - a for a, b in zip(times, times[1:])) >= 0.1
    last_fork = events(result.trace, "fork", "begin")[-1].time
    before = [event.edge for event in events(result.trace, "parallel") if event.time < last_fork]
    assert before.count("begin") == before.count("end") == leaders + 4


def test_a_target_on_the_host_is_work(runtime):
    program = build("hazards/nesting.c", runtime)
    report = omptlog_json("report", "--all", hazard("nesting", runtime, "long_target").trace)
    (task,) = [site for site in report["sites"] if site["kind"] == "task"]
    assert (task["line"], task["function"]) == (program.line("/* long target */"), "long_target")
    assert report["threads"] == (1 if runtime.is_gcc else 2)
    assert sum(seconds or 0 for name, seconds in task["time_s"].items()
               if name not in ("starved", "runtime")) > 0.099


def test_teams_are_told_from_regions(runtime):
    path = hazard("nesting", runtime, "teams", env={"KMP_TEAMS_THREAD_LIMIT": 4}).trace
    line = build("hazards/nesting.c", runtime).line("omp teams")
    assert [(row["name"], row["ncalls"]) for row in omptlog_json("summary", path)["regions"]
            if row["name"].startswith("teams")] == [(f"teams nesting.c:{line}",
                                                     1 if runtime.is_gcc else 2)]


def test_a_taskgroup_in_an_untied_task(runtime):
    path = hazard("nesting", runtime, "untied_group").trace
    open_spans = collections.defaultdict(list)
    for event in events(path):
        if event.edge == "begin":
            assert event.kind != "critical" or open_spans[event.thread][-1] == "task"
            open_spans[event.thread].append(event.kind)
        elif event.edge == "end":
            open_spans[event.thread].pop()
    assert count(info(path), "critical") == 2 and left_open(path) == []


def test_fork_handlers_that_take_openmp_locks(runtime):
    result = hazard("lifecycle", runtime, "fork", env={"FORK_HANDLERS": 1})
    assert (result.stdout, info(result.trace)["regions"]) == ("entries=20\n", 5)
    assert left_open(result.trace) == []


def test_holds_end_after_the_first_thread_has_gone(runtime):
    result = hazard("lifecycle", runtime, "pthread_exit")
    assert result.stdout == "entries=32\n"
    assert count(info(result.trace), "critical") == 32
    held = set()
    for event in events(result.trace):
        if event.kind in ("critical", "lock"):
            (held.discard if event.edge == "end" else held.add)(event.thread)
        assert event.kind != "barrier" or event.thread not in held
    assert len(events(result.trace, "lock", "end")) == 1 and left_open(result.trace) == []


def test_regions_outside_main(runtime):
    result = hazard("lifecycle", runtime, "plain", env={"OUTSIDE_MAIN": 1})
    assert regions_of_four(info(result.trace)) == 1 + 5 + 2 + 4


def test_a_forked_child_has_its_own_trace(runtime):
    result = hazard("fork_child", runtime)
    assert result.stdout == "child entries=28\nparent entries=20 child status=0\n"
    assert [regions_of_four(process) for process in processes(result.trace)] == [5, 7]
    assert len(files()) == 2


def test_system_and_a_child_that_only_execs(runtime):
    hazard("lifecycle", runtime, "system", output="out")
    assert [regions_of_four(process) for process in processes("out")] == [5, 5]


def test_exec_keeps_both_images(runtime):
    hazard("lifecycle", runtime, "exec", output="out")
    assert [regions_of_four(process) for process in processes("out")] == [3, 5]


def test_the_images_of_an_exec_follow_each_other(runtime):
    hazard("lifecycle", runtime, "exec", output="out", through_run=True)
    first, second = processes("out")
    assert not first["abrupt"] and first["start_s"] + first["duration_s"] <= second["start_s"]


def test_damage_beside_live_state_is_reported(runtime):
    path = trace(build("flood.c", runtime), 3000, "kill", env=PASSIVE, status=-signal.SIGKILL).trace
    path.write_bytes(path.read_bytes().replace(b"omp.so", b"omp.sx"))
    assert "damaged" in omptlog("info", path).stderr


def test_an_earlier_trace_is_never_overwritten(runtime):
    first = hazard("plain", runtime).trace.read_bytes()
    second = re.search(r"wrote (trace\.\d+\.tlog)", hazard("plain", runtime).stderr)[1]
    assert pathlib.Path("trace.tlog").read_bytes() == first
    assert regions_of_four(info(second)) == 10


def test_a_file_that_takes_the_name_of_a_deleted_trace(runtime):
    with running(build("flood.c", runtime), -1):
        wait_until(lambda: progress() > 0)
        os.unlink("trace.tlog")
        later = hazard("plain", runtime).trace
        whole, enough = later.read_bytes(), progress() + 5000
        wait_until(lambda: progress() > enough)
    assert later.read_bytes() == whole and regions_of_four(info(later)) == 10


@pytest.mark.parametrize("stacks", ("0", "1"))
def test_descriptors_that_the_program_reuses(runtime, stacks):
    result = hazard("close_descriptors", runtime, env={"OMPTLOG_STACKS": stacks})
    assert result.stdout == "entries=4028 intact=32\n"
    assert [path.read_text() for path in pathlib.Path().glob("own-*.txt")] == ["mine\n"] * 32
    assert count(info(result.trace), "critical") == 4028


def test_a_file_that_took_the_number_of_stderr(runtime):
    result = hazard("lifecycle", runtime, "reused_stderr")
    assert pathlib.Path("own.txt").read_text() == ""
    assert regions_of_four(info(result.trace)) == 5


def test_stderr_with_no_reader(runtime):
    reader, writer = os.pipe()
    os.close(reader)
    result = hazard("plain", runtime, stderr=writer)
    os.close(writer)
    assert regions_of_four(info(result.trace)) == 10


def test_plugins_that_take_each_others_place(runtime):
    host = build("hazards/plugin_host.c", runtime, openmp=False)
    first = build("hazards/plugin.c", runtime, shared=True)
    second = build("hazards/plugin.c", runtime, "-DWORK=other_work", shared=True)
    shutil.copy(first, "first.so")
    result = trace(host, "./first.so", second, "./first.so", env=PASSIVE)
    assert result.stdout == "45\n" * 3
    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    process = info(result.trace)
    assert (count(process, "chunk"), count(process, "section")) == (15, 6)
    loops = [event for event in events(result.trace, "loop", "begin") if event.thread == "thread 0"]
    assert [event.text.split()[2] for event in loops] == ["first_work", "other_work", "first_work"]


@pytest.mark.parametrize("stacks", ("0", "1"))
def test_footprint(runtime, stacks):
    def read(result):
        return [{key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", line)}
                for line in result.stdout.splitlines()]

    plain = read(execute(build("hazards/footprint.c", runtime), env=PASSIVE))

    def memory():
        short, long = read(hazard("footprint", runtime, env={"OMPTLOG_STACKS": stacks}))
        for key in ("descriptors", "threads", "signals"):
            assert short[key] == long[key] == plain[1][key]
        assert long["heap"] - short["heap"] <= plain[1]["heap"] - plain[0]["heap"]
        assert long["heap"] - plain[1]["heap"] < 32768  # the loader's own, for the libraries
        return (long["faults"] - plain[1]["faults"], long["faults"] - short["faults"],
                long["peak_kb"] - short["peak_kb"])

    # The machine can only add to these: pages of the live state fault again once they have been
    # written back, and samples pile up while their reader has no CPU. So the best run counts.
    seen = []
    while not any(faults < 2 * 600 and later_faults < 2 * 200 and later_kb < 1024
                  for faults, later_faults, later_kb in seen):
        assert len(seen) < 5, seen
        seen.append(memory())


def test_threads_that_end_give_their_buffers_back(runtime):
    trace(build("flood.c", runtime), 300, "threads", env=PASSIVE, output="ended.tlog")
    process = info("ended.tlog")
    assert len(process["threads"]) > 300 and count(process, "critical") == 6010
    with running(build("flood.c", runtime), -1, "threads") as program:
        wait_until(lambda: progress() > 300)
        assert pathlib.Path("trace.tlog.live").stat().st_size < 8 << 20
        ended = progress()
        program.kill()
    # The last of them were still in the live state alone.
    entries = [count(info("trace.tlog"), "critical")]
    omptlog("resolve", "trace.tlog")
    entries.append(count(info("trace.tlog"), "critical"))
    assert entries[0] == entries[1] >= 20 * ended


@pytest.mark.parametrize("how", ("primary", "worker", "busy"))
def test_exit_inside_a_region(runtime, how):
    result = hazard("exit_in_region", runtime, how, status=3)
    process = info(result.trace)
    assert result.stdout == "entries=24\n"
    assert (process["regions"], count(process, "barrier"), process["abrupt"]) == (6, 44, True)
    assert count(process, "critical") == 24 or (how == "busy" and count(process, "critical") > 24)
    assert left_open(result.trace).count("parallel") == 4
    assert files() == ["trace.tlog"]


DEATHS = {"abort": -signal.SIGABRT, "segv": -signal.SIGSEGV, "overflow": -signal.SIGSEGV,
          "term": -signal.SIGTERM, "kill": -signal.SIGKILL, "_exit": 4}


@pytest.mark.parametrize("how", DEATHS)
def test_any_death_keeps_every_event(runtime, how):
    result = hazard("sudden_death", runtime, how, status=DEATHS[how])
    assert result.stdout == "entries=84\n"
    for merged in (False, True):
        process = info(result.trace)
        assert (process["regions"], process["abrupt"]) == (21, True)
        assert counts(process) == {"parallel": 84, "barrier": 164, "critical": 84}
        assert left_open(result.trace) == ["fork"] + ["parallel"] * 4
        assert pathlib.Path("trace.tlog.live").exists() != merged
        omptlog("resolve", result.trace)


def test_a_killed_worker_is_not_left_in_a_barrier(runtime):
    path = trace(build("flood.c", runtime), 1000, "kill", env=PASSIVE, status=-signal.SIGKILL).trace
    assert left_open(path) == []
    first_join = events(path, "fork", "end")[0].time
    assert [event.time for event in events(path, "parallel", "end")
            if event.thread == "thread 2"] == [first_join]


def test_a_deadlock_shows_while_it_lasts_and_afterwards(runtime):
    program = build("hazards/deadlock.c", runtime)

    def locks():
        dump = omptlog("dump", "trace.tlog", status=None).stdout
        return sorted(re.findall(r"(thread \d) +begin +lock deadlock.c:(\d+)", dump))

    expected = sorted((f"thread {n}", str(program.line(f"/* {which} */")))
                      for n in (0, 1) for which in ("held", "wanted"))
    with running(program) as process:
        assert process.stdout.readline() == b"tested=0\n"
        wait_until(lambda: len(locks()) >= 4)
        assert locks() == expected
        assert info("trace.tlog")["running"] and not info("trace.tlog")["abrupt"]
        assert "still" in omptlog("resolve", "trace.tlog", status=1).stderr
        process.kill()
    assert locks() == expected
    assert info("trace.tlog")["abrupt"] and not info("trace.tlog")["running"]


def assert_lossy_but_readable(result, path):
    assert result.stdout == "entries=200008 errno=kept\n"
    warning, farewell = [line for line in result.stderr.splitlines() if "not sampled" not in line]
    assert "cannot" in warning and "truncated" in farewell
    process = info(path)
    assert process["truncated"] and not process["abrupt"]
    assert (process["regions"], count(process, "critical")) == (2, 200008) \
        or not process["totals_complete"]


@pytest.mark.parametrize("when", ("early", "late"))
def test_a_file_size_limit(runtime, when):
    result = hazard("no_space", runtime, when)
    assert_lossy_but_readable(result, result.trace)


def in_private_mount(options, script, program, *arguments):
    """Runs `script` in a directory "disk" that is a tmpfs with these options."""
    if execute("unshare", "-rm", "true", status=None).returncode != 0:
        pytest.skip("no private mounts here")
    os.mkdir("disk")
    return execute("unshare", "-rm", "sh", "-ec",
                   f"mount -t tmpfs -o {options} none disk; cd disk; {script}", "sh", program,
                   *arguments, env={**harness.recorder_variables(program.toolchain), **PASSIVE,
                                    "OMPTLOG_OUTPUT": "trace.tlog"})


@pytest.mark.parametrize("size", ("64k", "100k", "4200k"))
def test_a_full_disk(runtime, size):
    result = in_private_mount(f"size={size}", '"$@"; cp trace.tlog* ..',
                              build("hazards/no_space.c", runtime), "disk")
    assert_lossy_but_readable(result, "trace.tlog")


def test_a_read_only_directory(runtime):
    result = in_private_mount("ro", '"$@"', build("hazards/plain.c", runtime))
    assert result.stdout == "entries=40\n"
    (warning,) = result.stderr.splitlines()
    assert "Read-only file system" in warning and "OMPTLOG_OUTPUT" in warning
