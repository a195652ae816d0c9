#!/usr/bin/python3
"""Times `omptlog report` beside `omptlog info` on real traces of each kind of construct, and shows
what its memory depends on. The two take turns, and each time is the best of several runs, opening
included. "Cores" is CPU time over wall time.

    testsuite/bench/report.py [MILLIONS]      of records in each run; 8 by default
"""

import dataclasses
import pathlib
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))

from harness import CLANG_14, OMPTLOG, build, execute, info, trace  # noqa: E402

RECORDS_EACH = {"criticals": 3, "chunks": 1, "barriers": 4, "tasks": 4, "regions": 7,
                "dependences": 5}
THREADS = 20_000
ROUNDS = 5


@dataclasses.dataclass(order=True)
class Cost:
    wall_s: float
    cores: float
    mb: float


def cost(command, path):
    start = time.perf_counter()
    result = execute("/usr/bin/time", "-f", "%P %M", OMPTLOG, command, path)
    wall_s = time.perf_counter() - start
    percent, kb = result.stderr.split()[-2:]
    return Cost(wall_s, float(percent.rstrip("%")) / 100, int(kb) / 1000)


def print_row(label, kind, count, limit=0):
    program = build(pathlib.Path(__file__).resolve().parent / "report_load.c", CLANG_14)
    with tempfile.TemporaryDirectory() as directory:
        path = trace(program, kind, count, cwd=directory, through_run=True, timeout=None,
                     env={"OMPTLOG_MAX_RECORDS": limit, "OMPTLOG_QUIET": 1}).trace
        rounds = [(cost("info", path), cost("report", path)) for _ in range(ROUNDS)]
        records = info(path)["records"]
    base, report = map(min, zip(*rounds))
    print(f"{label:20}{records:11,}{1000 * base.wall_s:9.0f}{base.cores:7.1f}"
          f"{1000 * report.wall_s:11.0f}{report.cores:7.1f}{report.wall_s / base.wall_s:13.1f}"
          f"{records / report.wall_s / 1e6:7.1f}{report.mb:6.0f}", flush=True)


def main(millions=8):
    records = millions * 1_000_000
    print(f"{'':20}{'records':>11}{'info ms':>9}{'cores':>7}{'report ms':>11}{'cores':>7}"
          f"{'report/info':>13}{'M/s':>7}{'MB':>6}")
    for kind, each in RECORDS_EACH.items():
        print_row(kind, kind, records // each)
    print_row("tasks, a quarter", "tasks", records // RECORDS_EACH["tasks"] // 4)
    for kind in ("tasks", "regions"):
        print_row(f"{kind}, thinned", kind, records // RECORDS_EACH[kind], limit=records // 8)
    print_row(f"{THREADS:,} threads", "threads", THREADS)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
