"""--stacks makes each call path a site of its own."""

import re

from harness import build, omptlog, trace


def rows(program, stacks):
    """(kind, runs, caller's line) for each site of the report."""
    path = trace(program, output=f"{stacks}.tlog", env={"OMPTLOG_STACKS": stacks}).trace
    found = re.findall(r"^stacks\.c:\d+ (\w+) +([\d,]+) .*\n(?: +from stacks\.c:(\d+))?",
                       omptlog("report", "--all", path).stdout, re.MULTILINE)
    return sorted((kind, int(runs.replace(",", "")), int(line or 0)) for kind, runs, line in found)


def test_a_routine_called_from_two_places(toolchain):
    program = build("stacks.c", toolchain, "-O0")
    assert rows(program, "off") == [("parallel", 2, 0), ("task", 4096, 0)]
    found = rows(program, "on")
    assert found[:2] == [("parallel", 1, program.line(f"{which} caller"))
                         for which in ("first", "second")]
    # The 4096 ways through the recursion differ only in which of its two calls came first.
    assert [row[:2] for row in found[2:]] == [("task", runs) for runs in (1, 1, 2047, 2047)]
