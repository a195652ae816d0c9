#!/usr/bin/python3
"""Times `omptlog summary` on 1,024 rank files under a limit of 256 descriptors.

The files come from the real recorder, given the variables that a launcher would set, and are not
resolved: finding source lines is part of the time.

    testsuite/bench/ranks.py [STEPS]      each step is about 80 records; 100 by default
"""

import concurrent.futures
import os
import pathlib
import resource
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))

from harness import CLANG_14, build, omptlog_json, processes, trace  # noqa: E402

RANKS = 1024
DESCRIPTORS = 256
ROUNDS = 5


def record(directory, steps):
    program = build("exported.c", CLANG_14, api=True)

    def record_rank(rank):
        trace(program, steps, output=directory,
              env={"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": RANKS,
                   "PMIX_NAMESPACE": "bench", "OMP_WAIT_POLICY": "passive"})

    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(record_rank, range(RANKS)))


def summarise(directory):
    start = time.perf_counter()
    assert omptlog_json("summary", directory)["regions"][0]["nranks"] == RANKS
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as directory:
        record(directory, int(sys.argv[1]) if len(sys.argv) > 1 else 100)
        resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))
        records = sum(process["records"] for process in processes(directory))
        before = os.times()
        seconds = [summarise(directory) for _ in range(ROUNDS)]
        cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
    median = statistics.median(seconds)
    print(f"{RANKS} ranks, {records:,} records, {DESCRIPTORS} descriptors: {median:.3f} s "
          f"(median of {ROUNDS}), {RANKS / median:,.0f} files/s, "
          f"{cpu_s / sum(seconds):.1f} of {len(os.sched_getaffinity(0))} cores busy")


if __name__ == "__main__":
    main()
