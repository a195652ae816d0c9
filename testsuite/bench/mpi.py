#!/usr/bin/python3
"""What an MPI call costs traced, and how the report grows from 1,000 to 10,000 ranks.

    testsuite/bench/mpi.py [calls|ranks]
"""

import json
import pathlib
import resource
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))

from harness import BUILD, GCC, OMPTLOG, ROOT, build, execute  # noqa: E402
from test_mpi_calls import MPICH, OPEN_MPI  # noqa: E402

DESCRIPTORS = 256
ROUNDS = 3


def call_costs(mpi, *command):
    runs = [execute(*mpi.launcher, "-n", 1, *command).stdout.split() for _ in range(ROUNDS)]
    return {name: min(float(run[2 * i + 1]) for run in runs) for i, name in enumerate(runs[0][::2])}


def measure_calls():
    for mpi in (OPEN_MPI, MPICH):
        program = build(ROOT / "testsuite/bench/mpi_calls.c", GCC, "-w", *mpi.flags("cc"),
                        openmp=False)
        with tempfile.TemporaryDirectory() as directory:
            plain = call_costs(mpi, program)
            traced = call_costs(mpi, OMPTLOG, "run", "-o", directory, program)
        for name, ns in plain.items():
            print(f"{mpi!s:8} {name:24} {ns:4.0f} ns a call, and {traced[name] - ns:3.0f} more")


def report_cost(ranks):
    """CPU seconds and peak MB."""
    with tempfile.TemporaryDirectory() as directory:
        execute(BUILD / "testsuite" / "screens" / "mpi-job", directory, ranks)
        runs = [execute("/usr/bin/time", "-f", "%U %S %M", OMPTLOG, "report", "--json", directory)
                for _ in range(ROUNDS)]
    finding = json.loads(runs[0].stdout)["findings"][0]
    assert (finding["cause"], finding["line"]) == ("rank_imbalance", 10)
    assert abs(finding["gain_s"] - 0.4) < 0.004
    figures = [[float(word) for word in run.stderr.split()] for run in runs]
    return min(user + system for user, system, _ in figures), figures[0][2] / 1000


def measure_ranks():
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))
    small, large = report_cost(1000), report_cost(10000)
    print(f"1,000 ranks: {small[0]:.2f} s of CPU, {small[1]:.0f} MB; "
          f"10,000: {large[0]:.2f} s, {large[1]:.0f} MB; "
          f"{large[0] / small[0]:.1f} and {large[1] / small[1]:.1f} times as much")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("calls", "ranks"):
        {"calls": measure_calls, "ranks": measure_ranks}[part]()
