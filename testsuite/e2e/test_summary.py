"""omptlog summary on one process. test_mpi.py has it across ranks."""

import re

import pytest

from harness import CLANG_14, build, omptlog, omptlog_json, trace


@pytest.fixture
def program():
    return build("exported.c", CLANG_14, api=True)


def regions(path):
    return {row["name"]: row for row in omptlog_json("summary", path)["regions"]}


@pytest.mark.parametrize("keep", ["first", "last"])
def test_covers_a_truncated_run(program, keep):
    result = trace(program, 400, env={"OMPTLOG_MAX_RECORDS": "2K", "OMPTLOG_KEEP": keep,
                                      "OMP_WAIT_POLICY": "passive"})
    assert "truncated" in result.stderr
    rows = regions(result.trace)
    assert {name: row["ncalls"] for name, row in rows.items() if row["kind"] == "user"} == {
        "solve": 1, "kernel": 400, "straddles": 400}
    assert rows[f"critical exported.c:{program.line('the critical section')}"]["ncalls"] == 3200
    assert rows["solve"]["mean_s"] >= rows["kernel"]["mean_s"] >= rows["straddles"]["mean_s"] > 0


def test_sites_of_a_program_without_regions(toolchain):
    program = build("two_loops.c", toolchain)
    rows = regions(trace(program, 5, 1).trace)
    row = rows[f"parallel two_loops.c:{program.line('/* first */')}"]
    assert (row["ncalls"], row["nranks"], row["std_dev_s"]) == (2, 1, 0)
    assert row["mean_s"] == row["wallmax"]["s"] >= row["wallmin"]["s"] >= 0.0099
    assert (row["file"], row["function"]) == (str(program.source), "main")


def test_text(program):
    path = trace(program, 2, "\x1b[2Jtwo\nlines", "温度").trace
    lines = omptlog("summary", path).stdout.splitlines()
    assert re.fullmatch(r"exported   1 rank, 2 threads   [\d.]+ m?s", lines[0])
    heading = next(line for line in lines if line.startswith("name"))
    assert re.split(r"  +", heading) == ["name", "ncalls", "nranks", "mean_time", "std_dev",
                                         "wallmax", "(rank, thread)", "wallmin", "(rank, thread)"]
    rows = {line.split("  ")[0]: line for line in lines}
    seconds = f"{regions(path)['kernel']['mean_s']:.6f}"
    assert re.split(r"  +", rows["kernel [GPU 0]"])[1:] == [
        "2", "1", seconds, "0.000000", seconds, "(0, 0)", seconds, "(0, 0)"]
    assert r"\x1b[2Jtwo\x0alines" in rows
    assert rows["温度"].index("(") + 2 == rows["solve"].index("(") == heading.index("(")


def test_call_trees(program):
    path = trace(program, 3).trace
    main, worker = omptlog_json("summary", "--threads", path)["threads"]
    assert [(node["depth"], node["name"], node["ncalls"]) for node in main["tree"][:3]] == [
        (0, "solve", 1), (1, "kernel", 3), (2, "straddles", 3)]
    kernel = main["tree"][1]
    assert 3 * kernel["shortest_s"] <= kernel["total_s"] <= 3 * kernel["longest_s"]
    assert worker["thread"] == 1 and "user" not in {node["kind"] for node in worker["tree"]}

    text = omptlog("summary", "--threads", path).stdout
    assert re.search(r'\nrank 0, thread 0 \(the "main", thread\)\n'
                     r"  name +calls +total +longest +shortest\n"
                     r"  solve +1 .*\n    kernel \[GPU 0\] +3 .*\n      straddles +3 ", text)
    assert "\nrank 0, thread 1\n" in text


def test_death_is_mentioned():
    result = trace(build("two_loops.c"), 1, 1, "abort", status=-6)
    assert "ends abruptly" in omptlog("summary", result.trace).stderr
