"""Many threads share one size limit, with room for each one's totals, but never one file."""

import io
import os
import pathlib
import signal
import struct

import pytest

from harness import build, counts, info, omptlog, trace
from test_specification import chunks, num

THREADS = 64
REGIONS = 300
WHOLE_RUN = {"parallel": THREADS * REGIONS, "barrier": THREADS * REGIONS,
             "lock": 10 * THREADS * REGIONS}
BLOCK, SLICE = 10, 14


def record(limit, keep, *mode, status=0, records=None):
    settings = {"OMPTLOG_MAX_SIZE": limit, "OMPTLOG_KEEP": keep, "OMPTLOG_MAX_RECORDS": records,
                "OMP_WAIT_POLICY": "passive"}
    return trace(build("large_team.c"), REGIONS, *mode, status=status, env=settings).trace


def trace_bytes():
    return sum(path.stat().st_size for path in pathlib.Path().glob("trace.tlog*")
               if path.suffix != ".live")


@pytest.mark.parametrize("mode, status", (((), 0), (("kill",), -signal.SIGKILL)))
@pytest.mark.parametrize("keep", ("first", "last", "spread"))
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


def writers(path):
    """The threads with a block or a slice in the trace, or in a segment beside it."""
    stream, found = io.BytesIO(path.read_bytes()), set()
    stream.seek(12 * (path.suffix == ".tlog"))
    while header := stream.read(20):
        chunk_type, size = struct.unpack_from("<II", header, 4)
        payload = io.BytesIO(stream.read(size))
        if chunk_type == SLICE:
            num(payload)
            for _ in ("series", "meters", "gains"):
                for _ in range(num(payload)):
                    num(payload)
        if chunk_type in (BLOCK, SLICE):
            found.add(num(payload))
    return found


@pytest.mark.parametrize("keep", ("first", "spread"))
def test_no_more_than_eight_threads_queue_for_one_file(keep):
    record(0, keep, "kill", status=-signal.SIGKILL, records=2000)
    files = [writers(path) for path in pathlib.Path().iterdir() if path.suffix != ".live"]
    assert max(map(len, files)) <= 8
    assert len(set().union(*files)) > THREADS / 2


@pytest.mark.parametrize("mode", ("exit", "setuid"))
@pytest.mark.parametrize("limit, records", ((0, 2000), (500000, 0), (5000000, 0)))
def test_the_exit_leaves_all_in_one_file(limit, records, mode):
    if mode == "setuid" and os.geteuid() != 0:
        pytest.skip("only root can change its user")
    path = record(limit, "spread", mode, records=records)
    if mode == "setuid":
        omptlog("resolve", path)
    assert os.listdir() == ["trace.tlog"]
    assert sum(kind in (BLOCK, SLICE) for kind, _ in chunks(path.read_bytes())) > 2 * THREADS
    process = info(path)
    assert not (process["abrupt"] or process["damaged"])
    assert process["truncated"] == (limit < 5000000)
    assert counts(process) == WHOLE_RUN
