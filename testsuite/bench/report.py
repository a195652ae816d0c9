#!/usr/bin/python3
"""Times `omptlog report` on real traces of each kind of construct, and shows that its memory does
not grow with the length of the run. Rates are the best of several runs, opening included.

    testsuite/bench/report.py [MILLIONS]      of records in each longer trace; 8 by default
"""

import pathlib
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))

from harness import CLANG_14, OMPTLOG, build, execute, info, trace  # noqa: E402

RECORDS_EACH = {"criticals": 3, "chunks": 1, "barriers": 4, "tasks": 4, "regions": 7,
                "dependences": 5}
ROUNDS = 5


def measure(kind, records):
    """The records in the trace, the least wall and CPU seconds, and the peak memory in MB."""
    program = build(pathlib.Path(__file__).resolve().parent / "report_load.c", CLANG_14)
    with tempfile.TemporaryDirectory() as directory:
        path = trace(program, kind, records // RECORDS_EACH[kind], cwd=directory, through_run=True,
                     env={"OMPTLOG_MAX_RECORDS": 0, "OMPTLOG_QUIET": 1}, timeout=None).trace
        command = ["/usr/bin/time", "-f", "%e %U %S %M", OMPTLOG, "report", path]
        runs = [execute(*command).stderr.split() for _ in range(ROUNDS)]
        runs = [[float(value) for value in run[-4:]] for run in runs]
        return (info(path)["records"], min(run[0] for run in runs),
                min(run[1] + run[2] for run in runs), max(run[3] for run in runs) / 1000)


def main(millions=8):
    print(f"{'':12}{'records':>12}{'M/s':>7}{'M/CPU s':>9}{'MB':>6}{'MB at a quarter':>17}")
    for kind in RECORDS_EACH:
        short_mb = measure(kind, millions * 250_000)[3]
        records, wall_s, cpu_s, mb = measure(kind, millions * 1_000_000)
        print(f"{kind:12}{records:12,}{records / wall_s / 1e6:7.1f}{records / cpu_s / 1e6:9.1f}"
              f"{mb:6.1f}{short_mb:17.1f}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
