#!/usr/bin/python3
"""What a run costs far beyond the default limit, and how well the report then does.

    testsuite/bench/long_runs.py size              10 and 100 times the limit
    testsuite/bench/long_runs.py error [COMMAND]   beside --max-records 0; by default long_run.c
    testsuite/bench/long_runs.py error X.tlog      likewise, for a trace that was recorded so

Two runs differ by the machine's noise, so `error` records one whole and thins that, with several
draws of the stretches. It takes one process of up to eight threads.
"""

import collections
import pathlib
import shlex
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))

from harness import (BUILD, CLANG_14, GCC, OMPTLOG, build, execute, omptlog,  # noqa: E402
                     omptlog_json)

THIN = BUILD / "testsuite" / "screens" / "thin"
LIMIT = 2_000_000
LOW_LIMIT = 300_000
DRAWS = 4
RECORDS_EACH = {"critical": 3, "task": 3}


def record(directory, options, command, **more):
    path = pathlib.Path(tempfile.mkdtemp(dir=directory)) / "run.tlog"
    output = omptlog("run", "--quiet", "-o", path, *options, *command, timeout=None, **more).stdout
    return path, dict(word.split("=") for word in output.split() if word.count("=") == 1)


def size(directory):
    program = build(HERE / "recorder" / "workloads.c", GCC)
    print(f"{'':9}{'limits':>7}{'file MB':>9}{'program MB':>12}{'report s':>10}{'report MB':>11}"
          f"{'ns each':>9}{'unlimited':>11}")
    for name, each in RECORDS_EACH.items():
        for times in (10, 100):
            command = [program, name, times * LIMIT // each]
            alone = {"input": "\n", "env": {"OMP_NUM_THREADS": 1}}
            path, limited = record(directory, [], command, **alone)
            _, whole = record(directory, ["--max-records", 0], command, **alone)
            timed = ["/usr/bin/time", "-f", "%e %M", OMPTLOG, "report", path]
            seconds, kb = min(tuple(map(float, execute(*timed).stderr.split()[-2:]))
                              for _ in range(3))
            print(f"{name:9}{times:7}{path.stat().st_size / 1e6:9.2f}"
                  f"{float(limited['peak_kb']) / 1e3:12.1f}{seconds:10.2f}{kb / 1e3:11.1f}"
                  f"{float(limited['ns']):9.1f}{float(whole['ns']):11.1f}", flush=True)


def shares(report):
    return [100 * (seconds or 0) / report["threads"] / report["window_s"]
            for seconds in report["time_s"].values()]


def gains(report):
    """By cause, since sites with one cure are joined or not as their gains pass a threshold."""
    sums = collections.Counter()
    for finding in report["findings"]:
        sums[finding["cause"]] += 100 * finding["gain_s"] / report["window_s"]
    return sums


def print_row(label, whole, estimates):
    print(f"{label:24}{whole:7.1f}%" + "".join(f"{share - whole:+8.1f}" for share in estimates))


def compare(whole, thinned):
    print(f"{'timeline':24}{100:7.1f}%"
          + "".join(f"{report['timeline_s'] / report['window_s']:8.1%}" for report in thinned))
    for name, *row in zip(whole["time_s"], *map(shares, (whole, *thinned))):
        if max(row) >= 0.5:
            print_row(name, row[0], row[1:])
    for cause in {cause: None for report in (whole, *thinned) for cause in gains(report)}:
        print_row(f"gain of {cause}", gains(whole)[cause],
                  [gains(report)[cause] for report in thinned])
    for report in (whole, *thinned):
        print(*(f"{finding['cause']}:{finding['line']}" for finding in report["findings"]))


def error(directory, command):
    is_trace = str(command[0]).endswith(".tlog")
    path = command[0] if is_trace else record(directory, ["--max-records", 0], command)[0]
    whole, copy = omptlog_json("report", path), pathlib.Path(directory) / "thinned.tlog"
    for limit in (LIMIT, LOW_LIMIT):
        thinned = []
        for draw in range(DRAWS):
            execute(THIN, path, copy, limit, draw)
            thinned.append(omptlog_json("report", copy))
        print(f"\n{shlex.join(map(str, command))}: {whole['wall_s']:.1f} s, thinned to {limit:,} "
              f"records\n{'':24}{'whole':>8}  error of each draw, in points")
        compare(whole, thinned)


def main(what=None, *command):
    with tempfile.TemporaryDirectory() as directory:
        if what == "size":
            size(directory)
        elif what == "error" and command:
            error(directory, command)
        elif what == "error":
            for toolchain in (GCC, CLANG_14):
                error(directory, [build("long_run.c", toolchain), "bltucos", 12])
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
