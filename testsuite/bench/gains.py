#!/usr/bin/python3
"""Sets the gain that omptlog predicts for each example beside that of its fix, on both runtimes.

The program and its fix run untraced, in turns with the traced runs that give the prediction. Each
figure is a median, and each gain a share of the untraced program's time. `range` is there if the
report tells one. The exit status is 1 if any prediction is off by over 10%, unless its range holds
the measured gain. It needs a quiet machine: see the last column.

`tracer` is the share of a traced run that the report puts down to tracing, and `real` the share by
which the untraced program is shorter. `ceiling` is what a run on one thread allows for THREADS, and
`speed-up` what they measure.
"""

import argparse
import math
import os
import pathlib
import shlex
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))

from harness import (CLANG_14, GCC, MPIRUN, OMPTLOG, ROOT, build, execute,  # noqa: E402
                     omptlog_json)

CAUSES = {"serial": "serial", "imbalance": "imbalance", "limited": "limited", "lock": "lock",
          "starved": "starved", "fine_regions": "too_fine", "nested_region": "too_fine",
          "fine_chunks": "too_fine", "fine_tasks": "too_fine", "blocked": "blocked",
          "contention": "contention", "atomic_update": "contention",
          "page_faults": "kernel", "binding": "binding",
          "wait_policy": "wait_policy", "oversubscribed": "oversubscribed",
          "preempted": "preempted", "quota": "quota", "false_sharing": "inflation",
          "missing_for": "replicated", "uneven_ranks": "rank_imbalance", "tiny_messages": "mpi"}
ON_RANKS = ("uneven_ranks", "tiny_messages")
RUNTIMES = {"libgomp": GCC, "libomp": CLANG_14}
TOLERANCE = 0.1
LEAST_RANGE_TOLD = 0.1


def seconds(command, threads):
    start = time.perf_counter()
    execute(*command, env={"OMP_NUM_THREADS": threads})
    return time.perf_counter() - start


def figures_of(report, slow, fixed):
    thread_s = report["threads"] * report["window_s"]
    return {"slow": slow, "fixed": fixed, "traced": report["wall_s"],
            "tracer": report["time_s"]["tracer"] / thread_s,
            "busy": (report["time_s"]["preempted"] or 0) / thread_s}


def prediction(findings, cause, untraced_s=None):
    """Shares of `untraced_s`, or else of the time that the report takes that to be."""
    finding = next((finding for finding in findings if finding["cause"] == cause), None)
    if not finding:
        return {"predicted": 0, "low": 0, "high": 0}
    gain_s = finding["gain_s"]
    untraced_s = untraced_s or gain_s / finding["gain_share"]
    low_s, high_s = (gain_s if finding[key] is None else finding[key]
                     for key in ("gain_low_s", "gain_high_s"))
    return {"predicted": gain_s / untraced_s, "low": low_s / untraced_s,
            "high": high_s / untraced_s}


def round_on_ranks(program, cause, _):
    """Two ranks of one thread. The times include the launcher's, which no trace does."""
    launch = [*MPIRUN, "-n", 2]
    slow, fixed = seconds([*launch, program], 1), seconds([*launch, program, "fix"], 1)
    with tempfile.TemporaryDirectory() as directory:
        execute(*launch, OMPTLOG, "run", "-q", "-o", directory, program, env={"OMP_NUM_THREADS": 1})
        report = omptlog_json("report", directory)
    return {**figures_of(report, slow, fixed), **prediction(report["findings"], cause, slow),
            "traced": math.nan, "ceiling": math.nan, "speedup": math.nan}


def round_on_threads(program, cause, options):
    threads = options.threads
    # The cure for a quota is to lift it.
    prefix = shlex.split(options.quota) if cause == "quota" else []
    slow = seconds([*prefix, program], threads)
    fixed = seconds([program] if prefix else [program, "fix"], threads)
    with tempfile.TemporaryDirectory() as directory:
        execute(*prefix, OMPTLOG, "run", "-q", "--threads", f"1,{threads}", "-o", directory,
                program)
        series = omptlog_json("scale", directory)
        alone, report = (omptlog_json("report", run["trace"]) for run in series["runs"])
    found = (series if cause in ("inflation", "replicated") else report)["findings"]
    ceilings = [step["speedup"] for step in alone["ceiling"] if step["threads"] >= threads]
    return {**figures_of(report, slow, fixed), **prediction(found, cause),
            "ceiling": ceilings[0], "speedup": series["runs"][1]["speedup"]}


def print_row(name, runtime, options):
    """Returns whether the prediction holds."""
    flags = [flag for part in ("compile", "link") if name in ON_RANKS
             for flag in execute("mpicc.openmpi", f"--showme:{part}").stdout.split()]
    program = build(ROOT / "examples" / f"{name}.c", RUNTIMES[runtime], *flags)
    one_round = round_on_ranks if name in ON_RANKS else round_on_threads
    rounds = [one_round(program, CAUSES[name], options) for _ in range(options.rounds)]
    row = {key: statistics.median(each[key] for each in rounds) for key in rounds[0]}
    measured = 1 - row["fixed"] / row["slow"]
    error = row["predicted"] - measured
    is_told = row["high"] - row["low"] >= LEAST_RANGE_TOLD
    told = f"{100 * row['low']:.0f}-{row['high']:.0%}" if is_told else ""
    text = (f"{name:15}{runtime:8}{1e3 * row['slow']:6.0f}{1e3 * row['fixed']:7.0f}"
            f"{row['predicted']:11.0%}{told:>9}{measured:10.0%}{error:+7.0%}"
            f"{row['tracer']:8.0%}"
            f"{1 - row['slow'] / row['traced']:6.0%}{row['ceiling']:9.2f}{row['speedup']:10.2f}"
            f"{row['busy']:11.0%}")
    print(text.replace("nan%", "   -").replace("nan", "  -"), flush=True)
    return abs(error) <= TOLERANCE or (is_told and row["low"] <= measured <= row["high"])


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("threads", type=int, nargs="?", default=len(os.sched_getaffinity(0)))
    parser.add_argument("rounds", type=int, nargs="?", default=7)
    parser.add_argument("--only", nargs="+", choices=CAUSES, default=CAUSES, metavar="EXAMPLE")
    parser.add_argument("--quota", metavar="COMMAND", help="what runs a program under a quota of "
                        "one CPU, such as 'systemd-run --user --scope -q -p CPUQuota=100%%'")
    options = parser.parse_args()
    print(f"{options.threads} threads, medians of {options.rounds} rounds, times in ms")
    print(f"{'example':15}{'runtime':8}{'time':>6}{'fixed':>7}{'predicted':>11}{'range':>9}"
          f"{'measured':>10}{'error':>7}{'tracer':>8}{'real':>6}{'ceiling':>9}{'speed-up':>10}"
          f"{'preempted':>11}")
    held = []
    for name in options.only:
        if name == "quota" and not options.quota:
            print(f"{name:15}not measured without --quota")
        else:
            held += [print_row(name, runtime, options) for runtime in RUNTIMES]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
