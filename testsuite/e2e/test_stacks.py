"""--stacks makes each call path a site of its own."""

import pytest

from harness import build, omptlog_json, trace


@pytest.mark.parametrize("stacks, calls", (("off", [4]), ("on", [2, 2])))
def test_a_routine_called_from_two_places(toolchain, stacks, calls):
    program = build("stacks.c", toolchain, "-O0")
    path = trace(program, env={"OMPTLOG_STACKS": stacks}).trace
    rows = omptlog_json("summary", path)["regions"]
    regions = [row for row in rows if row["kind"] == "parallel"]
    tasks = [row["ncalls"] for row in rows if row["kind"] == "task"]
    assert [row["ncalls"] for row in regions] == calls
    assert all(f"stacks.c:{program.line('the region')}" in row["name"] for row in regions)
    # The 4096 ways through the recursion differ only in which of its two calls came first.
    assert sum(tasks) == 4096 and len(tasks) == (4 if stacks == "on" else 1)
