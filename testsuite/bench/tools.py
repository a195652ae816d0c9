"""How the benchmarks start a program under each tool."""

import os
import pathlib
import re
import shutil
import statistics
import sys

HERE = pathlib.Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))

from harness import BUILD, CLANG_14, GCC, OMPTLOG, build  # noqa: E402

TRACY = BUILD / "tracy"


def available(tool, on_libgomp):
    return {"eztrace": not on_libgomp and shutil.which("eztrace"),
            "tracy": TRACY.exists()}.get(tool, True)


def floor(on_libgomp, *flags):
    name, variable = (("gomp_floor.c", "LD_PRELOAD") if on_libgomp
                      else ("floor.c", "OMP_TOOL_LIBRARIES"))
    library = build(HERE / "recorder" / name, GCC if on_libgomp else CLANG_14, *flags,
                    openmp=False, shared=True)
    return ["env", f"{variable}={library}"]


def tracy(on_libgomp):
    protocol = (TRACY / "include/tracy/common/TracyProtocol.hpp").read_text()
    return ["unshare", "--map-root-user", "--net", HERE / "recorder" / "tracy_collector.py",
            re.search(r"ProtocolVersion = (\d+)", protocol)[1],
            "env", "TRACY_NO_SYS_TRACE=1", "TRACY_NO_SAMPLING=1", "TRACY_ONLY_IPV4=1"]


def launcher(tool, on_libgomp):
    """The words before the command, and those that must come directly before the program."""
    if tool == "floor":
        return [], floor(on_libgomp)
    if tool == "tracy":
        return tracy(on_libgomp), floor(
            on_libgomp, "-DTRACY_ENABLE", f"-I{TRACY}/include/tracy", f"-L{TRACY}/lib",
            f"-Wl,-rpath,{TRACY}/lib", "-lTracyClient")
    run = [OMPTLOG, "run", "--quiet"]
    return {"none": [], "eztrace": ["eztrace", "-t", "ompt"], "default": run,
            "omptlog": [*run, "--max-records", "0", "--max-size", "0"],
            "truncated": [*run, "--max-records", "100000"]}[tool], []


def confine(threads):
    """For preexec_fn. With no CPU to spare, a tool's own threads and processes cost time too."""
    return lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])


def empty_directory(tool):
    shutil.rmtree(tool, ignore_errors=True)
    os.mkdir(tool)
    return pathlib.Path(tool)


def middle(values):
    """The median, and half the interquartile range."""
    low, median, high = statistics.quantiles(values, n=4)
    return median, (high - low) / 2
