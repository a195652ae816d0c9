"""Stack samples and the source give the cause and the line where no event does."""

import platform

import pytest

from harness import build, omptlog, omptlog_json, trace


def run_case(toolchain, case):
    program = build("sampling/hidden_causes.cpp", toolchain)
    path = trace(program, case, through_run=True, env={"OMP_WAIT_POLICY": "passive"}).trace
    return program, path, omptlog_json("report", path)


def advised(report, words):
    return [finding for finding in report["findings"] if words in finding["advice"]]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 is slowed by denormals")
def test_denormals_on_a_worker(toolchain):
    _, _, report = run_case(toolchain, "denormals")
    assert [finding["cause"] for finding in advised(report, "denormal")] == ["imbalance"]
    assert not advised(report, "schedule")


def test_a_reduction_over_a_large_array(toolchain):
    program, _, report = run_case(toolchain, "array_reduction")
    (finding,) = advised(report, "the reduction")
    assert finding["line"] == program.line("/* reducing */")


def test_a_reduction_over_a_small_array_is_no_finding(toolchain):
    _, _, report = run_case(toolchain, "small_histogram")
    assert report["hot"] and not advised(report, "the reduction")


def test_a_loop_outside_any_region(toolchain):
    program, _, report = run_case(toolchain, "orphan")
    (finding,) = advised(report, "add parallel")
    assert finding["line"] == program.line("/* orphaned */")


def test_a_wrapper_is_named_by_its_call(toolchain):
    program, path, report = run_case(toolchain, "wrapped")
    finding = next(finding for finding in report["findings"] if finding["cause"] == "imbalance")
    place = f"hidden_causes.cpp:{program.line('/* uneven */')}"
    assert finding["where"].startswith(f"{place}, in parallel_for")
    assert "imbalance" in omptlog("report", "--site", place, path).stdout


def test_a_thread_outside_openmp_has_hot_lines(toolchain):
    program, path, report = run_case(toolchain, "other_thread")
    (entry,) = [entry for entry in report["hot"] if entry["line"] == program.line("/* helping */")]
    assert entry["outside_s"] == entry["time_s"] == pytest.approx(0.4, rel=0.35)
    assert "  outside OpenMP  " in omptlog("dump", "--all", path).stdout
