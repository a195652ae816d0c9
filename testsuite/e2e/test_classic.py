"""Logs of the Omni compiler's tlog library, written here from the description of their layouts."""

import pathlib
import random
import struct

import pytest

from harness import counts, info, omptlog, processes, tlogview

END, START, BARRIER, PARALLEL, CRITICAL = 1, 2, 9, 11, 13
LOOP, CHUNK, SECTION, SINGLE = 15, 16, 17, 18
OUT = 1


def in_threads_layout(processor, kind, seconds, value=0):
    return struct.pack(">BBhid", kind, processor, 0, value, seconds)


def in_mpi_layout(processor, kind, seconds, value=0):
    return struct.pack(">HBBid", processor, kind, 0, value, seconds)


def blocks(layout, processor, records):
    data = b"".join(layout(processor, *record) for record in records)
    return [data[at:at + 1024].ljust(1024, b"\0") for at in range(0, len(data), 1024)]


def region(at):
    steps = [PARALLEL, LOOP, CHUNK, CHUNK, BARRIER, BARRIER + OUT, CRITICAL, SECTION,
             CRITICAL + OUT, SINGLE, PARALLEL + OUT, BARRIER, BARRIER + OUT]
    return [(kind, at + step / 16) for step, kind in enumerate(steps)]


def threads_log(layout=in_threads_layout):
    """Ten regions of two threads, whose blocks alternate."""
    regions = [record for at in range(10) for record in region(at)] + [(END, 10)]
    rounds = zip(blocks(layout, 0, [(START, 0)] + regions), blocks(layout, 1, regions))
    return b"".join(first + second for first, second in rounds)


def save(data):
    pathlib.Path("app.log").write_bytes(data)
    return "app.log"


@pytest.mark.parametrize("layout", [in_threads_layout, in_mpi_layout], ids=["threads", "converted"])
def test_threads(layout):
    process = info(save(threads_log(layout)))
    assert [process[key] for key in ("program", "regions", "duration_s", "abrupt")] == [
        "app", 10, 10, False]
    assert len(process["threads"]) == 2
    for thread in process["threads"]:
        assert {kind: tuple(total.values()) for kind, total in thread["kinds"].items()} == {
            "parallel": (10, 6.25), "barrier": (20, 1.25), "critical": (10, 1.25), "loop": (10, 0),
            "chunk": (20, 0), "section": (10, 0), "single": (10, 0)}
    # Both threads are in the critical section at once, since it includes the wait.
    assert omptlog("dump", "app.log").stdout.count("critical took=0.125000000") == 20
    tlogview("--png", "app.png", "app.log")


def test_ranks():
    def rank(number):
        records = [(1, 0.5), (10, 1, 7), (12, 2), (31, 2.5), (11, 3 + number), (13, 400), (2, 500)]
        return b"".join(blocks(in_mpi_layout, number, records))

    found = processes(save(rank(0) + rank(1) + rank(300)))
    assert [process["rank"] for process in found] == [0, 1, 300]
    assert len({process["run"] for process in found}) == 1
    assert {site["name"]: site["total_s"] for site in found[1]["sites"]} == {
        "span 1": 3, "span 2": 398, "event 1": 0}
    assert 'user "span 1" data=7' in omptlog("dump", "app.log").stdout


def test_exit_inside_a_region_and_a_silent_thread():
    first = blocks(in_threads_layout, 0, [(START, 0), (CRITICAL + OUT, 0), (PARALLEL, 1), (END, 3)])
    path = save(b"".join(first + blocks(in_threads_layout, 2, [(END, 4)])))
    process = info(path)
    assert process["abrupt"] and len(process["threads"]) == 3
    assert process["threads"][0]["kinds"] == {"parallel": {"count": 1, "total_s": 2}}
    assert "do not nest; records left out: 1" in omptlog("info", path).stderr


def test_cut_and_damaged_logs_give_the_rest():
    whole = threads_log()
    assert "cut short" in omptlog("info", save(whole[:1024 + 40])).stderr
    assert counts(info("app.log"))["parallel"] == 6

    damaged = bytearray(whole)
    damaged[2 * 16 + 1] = 63
    damaged[3 * 16 + 8:4 * 16] = struct.pack(">d", float("nan"))
    assert "damaged; records left out: 2" in omptlog("info", save(damaged)).stderr
    process = info("app.log")
    assert len(process["threads"]) == 2
    assert (counts(process)["loop"], counts(process)["chunk"]) == (19, 39)


@pytest.mark.parametrize("data", [
    b"\n" + b" " * 2047,
    bytes(2048),
    random.Random(1).randbytes(2048),
    in_threads_layout(0, START, 0) + random.Random(2).randbytes(2032),
], ids=["text", "zeros", "noise", "noise after a start"])
def test_other_files_are_not_taken_for_logs(data):
    assert "not a trace" in omptlog("info", save(data), status=1).stderr
