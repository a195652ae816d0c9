#!/usr/bin/python3
"""What a run costs far beyond the default limit, and how well the report then does.

    testsuite/bench/long_runs.py size              10 and 100 times the limit
    testsuite/bench/long_runs.py error [COMMAND]   beside --max-records 0; by default long_run.c

The two runs of `error` differ by the machine's noise as well, so the whole one is made twice.
"""

import pathlib
import shlex
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))

from harness import CLANG_14, GCC, OMPTLOG, build, execute, omptlog, omptlog_json  # noqa: E402

LIMIT = 2_000_000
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
    return {(finding["cause"], finding["line"]): 100 * finding["gain_s"] / report["window_s"]
            for finding in report["findings"]}


def error(directory, command):
    whole, spread, again = (omptlog_json("report", record(directory, options, command)[0])
                            for options in (["--max-records", 0], [], ["--max-records", 0]))
    print(f"\n{shlex.join(map(str, command))}: {spread['wall_s']:.1f} s, "
          f"{spread['timeline_s']:.2f} s of timeline\n{'':24}{'whole':>8}{'spread':>8}{'again':>8}")
    for name, *row in zip(whole["time_s"], *map(shares, (whole, spread, again))):
        if max(row) >= 0.5:
            print(f"{name:24}" + "".join(f"{share:7.1f}%" for share in row))
    for key in {**gains(whole), **gains(spread)}:
        print(f"{'gain {}:{}'.format(*key):24}"
              + "".join(f"{gains(report).get(key, 0):7.1f}%" for report in (whole, spread, again)))


def main(what=None, *command):
    with tempfile.TemporaryDirectory() as directory:
        if what == "size":
            size(directory)
        elif what == "error" and command:
            error(directory, command)
        elif what == "error":
            for toolchain in (GCC, CLANG_14):
                error(directory, [build("long_run.c", toolchain), "bltus", 12])
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
