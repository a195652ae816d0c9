"""The default report of a run far beyond its limit. Its own exact totals say what it must find."""

import pytest

from harness import CLANG_14, GCC, build, info, omptlog, omptlog_json, trace

LIMIT = {"OMPTLOG_MAX_RECORDS": "20K", "OMP_WAIT_POLICY": "passive"}


def site_total(process, kind, line):
    return next(site for site in process["sites"] if (site["kind"], site["line"]) == (kind, line))


@pytest.mark.parametrize("toolchain", (CLANG_14, GCC), ids=str)
def test_every_phase_is_in_the_report(toolchain):
    program = build("long_run.c", toolchain)
    path = trace(program, "tlus", env=LIMIT, through_run=True).trace
    process, report = info(path), omptlog_json("report", "--all", path)
    assert report["estimated"] and report["truncated"]
    assert report["timeline_s"] < report["window_s"] == report["wall_s"]
    assert sum(filter(None, report["time_s"].values())) == pytest.approx(2 * report["wall_s"])

    sites = {site["line"]: site for site in report["sites"]}
    lines = [program.line(f"/* {name} */")
             for name in ("recursive", "contended", "dense", "sparse")]
    assert [sites[line]["count"] for line in lines] == [39999, 66000, 16000, 20]
    for line in lines[2:]:
        inside_s = sum(filter(None, sites[line]["time_s"].values()))
        inside_s -= sites[line]["time_s"]["serial"]
        assert inside_s >= 0.8 * site_total(process, "parallel", line)["total_s"]
    assert "estimated from exact totals and" in omptlog("report", path).stdout.splitlines()[0]

    gap = max(process["dropped"], key=lambda gap: gap["end_s"] - gap["start_s"])
    part = omptlog_json("report", "--from", gap["start_s"], "--to", gap["end_s"], path)
    assert part["estimated"] and part["window_s"] == pytest.approx(gap["end_s"] - gap["start_s"])


def test_a_loss_that_happens_once_can_be_looked_at():
    program = build("long_run.c")
    path = trace(program, "o", 2, env=LIMIT).trace
    site = next(site for site in omptlog_json("report", "--all", path)["sites"]
                if site["line"] == program.line("/* once */"))
    worst = site["longest"][0]
    assert worst["end_s"] - worst["start_s"] >= 0.2
    dropped = info(path)["dropped"]
    assert dropped and not any(gap["start_s"] < worst["end_s"] and gap["end_s"] > worst["start_s"]
                               for gap in dropped)


def test_diff_covers_whole_runs():
    program = build("long_run.c")
    for name, scale in (("old", 1), ("new", 3)):
        trace(program, "l", scale, output=f"{name}.tlog", env=LIMIT)
    result = omptlog_json("diff", "old.tlog", "new.tlog")
    assert "NEW was truncated: its classes and sites are estimated" in omptlog(
        "diff", "old.tlog", "new.tlog").stderr
    row = next(row for row in result["sites"] if row["kind"] == "critical")
    assert row["new_s"] > 0.25 * info("new.tlog")["duration_s"]
