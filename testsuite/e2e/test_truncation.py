"""Past a limit the timeline is cut, but no answer becomes wrong."""

import collections
import pathlib
import random
import signal

import pytest

from events import events, field
from harness import build, count, counts, info, omptlog, omptlog_json, total_s, trace
from watching import progress, running, wait_until

REGIONS = 6000
KILLED = -signal.SIGKILL


def flood(toolchain, regions, *mode, status=0, **settings):
    env = {f"OMPTLOG_{name.upper()}": value for name, value in settings.items()}
    return trace(build("flood.c", toolchain), regions, *mode, status=status,
                 env={"OMP_WAIT_POLICY": "passive", **env})


def assert_whole_run_is_counted(process, regions=REGIONS):
    assert process["truncated"] and process["totals_complete"] and not process["damaged"]
    assert process["regions"] == regions
    assert counts(process) == {"parallel": 2 * regions + 1, "barrier": 2 * regions + 1,
                               "critical": 20 * regions + 10}
    assert total_s(process, "critical") + total_s(process, "barrier") < total_s(process, "parallel")
    assert all(thread["kinds"]["parallel"]["total_s"] <= process["duration_s"]
               for thread in process["threads"])


def regions_by_thread(path):
    seen = collections.defaultdict(list)
    for event in events(path, "parallel", "begin"):
        seen[event.thread].append(int(field(event, "region")))
    return seen


def regions_in_timeline(path):
    """The regions in which each busy thread took part: the same, but for one at the cut."""
    seen = regions_by_thread(path)
    assert seen["thread 0"] == list(range(seen["thread 0"][0], seen["thread 0"][-1] + 1))
    assert len(set(seen["thread 0"]) ^ set(seen["thread 1"])) <= 1
    return seen["thread 0"]


def busiest(process):
    return max(thread["records"] for thread in process["threads"])


def trace_bytes():
    return sum(path.stat().st_size for path in pathlib.Path().glob("trace.tlog*")
               if path.suffix != ".live")


@pytest.mark.parametrize("mode, status", (("", 0), ("kill", KILLED)))
@pytest.mark.parametrize("limit", (100, 50000))
def test_the_record_limit(runtime, limit, mode, status):
    result = flood(runtime, REGIONS, mode, status=status, max_records=limit, keep="first")
    process = info(result.trace)
    assert_whole_run_is_counted(process)
    assert busiest(process) == limit
    assert regions_in_timeline(result.trace)[0] == 1
    assert "truncated" in omptlog("info", result.trace).stdout
    assert mode == "kill" or "timeline truncated" in result.stderr


def test_the_default_limit_and_none(runtime):
    result = flood(runtime, 70000, keep="first")
    assert "truncated at 2000K records per thread" in result.stderr
    assert busiest(info(result.trace)) == 2000000
    assert_whole_run_is_counted(info(result.trace), 70000)
    result.trace.unlink()
    process = info(flood(runtime, 70000, max_records=0).trace)
    assert not process["truncated"] and busiest(process) > 2000000


@pytest.mark.parametrize("mode, status", (("", 0), ("kill", KILLED), ("threads", 0)))
@pytest.mark.parametrize("keep", ("first", "LAST", "spread"))
@pytest.mark.parametrize("size, limit", (("16 KB", 16000), ("64kib", 65536)))
def test_the_size_limit(runtime, size, limit, keep, mode, status):
    regions = 1000 if mode == "threads" else REGIONS
    path = flood(runtime, regions, mode, status=status, max_size=size, keep=keep).trace
    assert trace_bytes() <= limit
    omptlog("resolve", path)
    assert [file.name for file in pathlib.Path().iterdir()] == ["trace.tlog"]
    assert limit / 2 <= trace_bytes() <= limit
    assert_whole_run_is_counted(info(path), regions)
    if keep == "spread":
        assert info(path)["dropped"] and omptlog_json("report", path)["estimated"]
    elif mode != "threads":
        kept = regions_in_timeline(path)
        assert kept[0] == 1 if keep == "first" else kept[-1] == regions


@pytest.mark.parametrize("mode, status", (("", 0), ("kill", KILLED)))
@pytest.mark.parametrize("limit", (1000, 100000))
def test_keep_last(runtime, limit, mode, status):
    path = flood(runtime, REGIONS, mode, status=status, max_records=limit, keep="last").trace
    for _ in ("as left", "resolved"):
        process = info(path)
        assert_whole_run_is_counted(process)
        assert limit / 2 <= busiest(process) <= limit
        assert regions_in_timeline(path)[-1] == REGIONS
        omptlog("resolve", path)
    assert [file.name for file in pathlib.Path().iterdir()] == ["trace.tlog"]


@pytest.mark.parametrize("mode, status", (("", 0), ("kill", KILLED)))
@pytest.mark.parametrize("limit", (100, 20000))
def test_keep_spread(runtime, limit, mode, status):
    path = flood(runtime, REGIONS, mode, status=status, max_records=limit).trace
    for _ in ("as left", "resolved"):
        process = info(path)
        assert_whole_run_is_counted(process)
        assert limit / 2 <= busiest(process) <= limit
        first, second = (set(regions_by_thread(path)[f"thread {number}"]) for number in (0, 1))
        assert len(first ^ second) <= 2 * len(process["dropped"])
        assert limit == 100 or {1, REGIONS} <= first & second
        assert limit == 100 or len({4 * (region - 1) // REGIONS for region in first & second}) == 4
        omptlog("resolve", path)
    assert [file.name for file in pathlib.Path().iterdir()] == ["trace.tlog"]


@pytest.mark.parametrize("settings", ({"OMPTLOG_MAX_RECORDS": 5000}, {"OMPTLOG_MAX_SIZE": 40000}))
def test_the_limits_hold_at_every_moment(settings):
    with running(build("flood.c"), -1, env=settings) as process:
        for look in range(1, 12):
            wait_until(lambda: progress() > 300 * look)
            process.send_signal(signal.SIGSTOP)
            wait_until(lambda: is_stopped(process.pid))
            assert busiest(info("trace.tlog")) <= settings.get("OMPTLOG_MAX_RECORDS", 1e9)
            assert trace_bytes() <= settings.get("OMPTLOG_MAX_SIZE", 1e9)
            process.send_signal(signal.SIGCONT)
        assert info("trace.tlog")["dropped"]


def is_stopped(pid):
    return all(path.read_text().rpartition(") ")[2][0] == "T"
               for path in pathlib.Path(f"/proc/{pid}/task").glob("*/stat"))


@pytest.mark.parametrize("keep", ("last", "spread"))
def test_a_short_run_is_kept_whole(runtime, keep):
    path = flood(runtime, 100, keep=keep, max_records=4500).trace
    assert not info(path)["truncated"]
    assert regions_in_timeline(path) == list(range(1, 101))


@pytest.mark.parametrize("keep, limit", (("first", 0), ("first", 500), ("last", 500),
                                         ("spread", 500), ("spread", 20000)))
@pytest.mark.parametrize("seed", range(3))
def test_a_kill_at_any_moment_counts_nothing_twice(keep, limit, seed):
    """With tiny blocks, much of the time is spent between writing one and starting the next."""
    settings = {"OMPTLOG_KEEP": keep, "OMPTLOG_MAX_RECORDS": limit}
    with running(build("flood.c"), -1, env=settings):
        wait_until(lambda: progress() > random.Random(seed).randrange(100, 3000))
        before = progress()
        alive = info("trace.tlog")
        assert alive["running"] and before <= alive["regions"] <= progress() + 1
    assert omptlog("info", "trace.tlog").stderr == ""
    process = info("trace.tlog")
    assert process["regions"] - progress() in (0, 1)
    assert 0 <= count(process, "critical") - (20 * progress() + 10) <= 20


def test_a_bad_setting_is_named_and_the_program_runs(runtime):
    result = flood(runtime, 10, max_records="lots", keep="middle")
    assert result.stdout == "entries=210\n"
    assert "OMPTLOG_MAX_RECORDS=lots" in result.stderr and "OMPTLOG_KEEP=middle" in result.stderr
    assert info(result.trace)["regions"] == 10


def test_quiet(runtime):
    assert flood(runtime, 10, quiet="Yes").stderr == ""


@pytest.mark.parametrize("settings", [{}, {"OMPTLOG_KEEP": "first"}, {"OMPTLOG_KEEP": "last"},
                                      {"OMPTLOG_STACKS": 1}])
def test_recursion_is_timed_once(toolchain, settings):
    path = trace(build("recursion.c", toolchain), 18,
                 env={"OMPTLOG_MAX_RECORDS": 1000, **settings}).trace
    for thread in info(path)["threads"]:
        assert all(total["total_s"] <= thread["kinds"]["parallel"]["total_s"]
                   for total in thread["kinds"].values())
    top = omptlog_json("report", path)["top_sites"]
    assert top[0]["kind"] == "parallel" and {"task", "taskwait"} & {site["kind"] for site in top}
