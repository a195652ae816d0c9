"""Many threads share one size limit, and each has a buffer and totals that must still fit."""

import pathlib
import signal

import pytest

from harness import build, counts, info, omptlog, trace

THREADS = 64
REGIONS = 300
WHOLE_RUN = {"parallel": THREADS * REGIONS, "barrier": THREADS * REGIONS,
             "lock": 10 * THREADS * REGIONS}


def record(limit, keep, *mode, status=0):
    settings = {"OMPTLOG_MAX_SIZE": limit, "OMPTLOG_KEEP": keep, "OMP_WAIT_POLICY": "passive"}
    return trace(build("large_team.c"), REGIONS, *mode, status=status, env=settings).trace


def trace_bytes():
    return sum(path.stat().st_size for path in pathlib.Path().glob("trace.tlog*")
               if path.suffix != ".live")


@pytest.mark.parametrize("mode, status", (((), 0), (("kill",), -signal.SIGKILL)))
@pytest.mark.parametrize("keep", ("first", "last"))
def test_every_thread_is_counted_within_the_limit(keep, mode, status):
    limit = 500000
    path = record(limit, keep, *mode, status=status)
    omptlog("resolve", path)
    assert limit / 2 <= trace_bytes() <= limit
    process = info(path)
    assert process["truncated"] and process["totals_complete"] and not process["damaged"]
    assert len(process["threads"]) == THREADS
    assert process["regions"] == REGIONS
    assert counts(process) == WHOLE_RUN


@pytest.mark.parametrize("keep", ("first", "last"))
def test_a_kilobyte_each_keeps_the_totals(keep):
    process = info(record(1000 * THREADS, keep))
    assert trace_bytes() <= 1000 * THREADS
    assert process["totals_complete"] and counts(process) == WHOLE_RUN


def test_a_limit_too_small_for_the_totals_holds_and_the_loss_is_told():
    limit = 16000
    process = info(record(limit, "first"))
    assert trace_bytes() <= limit
    assert process["truncated"] and not process["damaged"]
    assert process["totals_complete"] == (counts(process) == WHOLE_RUN)
