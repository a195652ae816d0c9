#!/usr/bin/python3
"""Rate, size and peak memory of each export, on a trace and on one ten times as long."""

import os
import pathlib
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))

from export_readers import FORMATS, PERFETTO, export, trace_processor  # noqa: E402
from harness import CLANG_14, OMPTLOG, build, execute, info, trace  # noqa: E402


def measure(format, path):
    with tempfile.TemporaryDirectory() as directory:
        start = time.perf_counter()
        result = execute("time", "-f", "%M", OMPTLOG, "export", "--format", format, "-o",
                         os.path.join(directory, "out"), path)
        seconds = time.perf_counter() - start
        size = sum(file.stat().st_size for file in pathlib.Path(directory).rglob("*"))
    return seconds, size, int(result.stderr.split()[-1])


def main():
    for steps in (3000, 30000):
        with tempfile.TemporaryDirectory() as directory:
            path = trace(build("exported.c", CLANG_14, api=True), steps, cwd=directory,
                         env={"OMP_WAIT_POLICY": "passive", "OMPTLOG_MAX_RECORDS": 0}).trace
            records = info(path)["records"]
            print(f"{records:,} records")
            for format in FORMATS:
                seconds, size, peak_kib = measure(format, path)
                print(f"  {format:9} {records / seconds / 1e6:5.2f} M records/s "
                      f"{size / records:6.1f} bytes a record {peak_kib / 1024:6.1f} MiB")
            if PERFETTO.exists():
                output = os.path.join(directory, "out.json")
                export("perfetto", output, path)
                factor = trace_processor(output)["memory"] / os.path.getsize(output)
                print(f"  Perfetto's trace processor takes {factor:.1f} bytes for each of JSON")


if __name__ == "__main__":
    main()
