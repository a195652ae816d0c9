"""The report on real programs whose losses are known."""

import os
import pathlib

import pytest

from harness import CLANG_14, PROGRAMS, ROOT, build, execute, omptlog_json, trace


def stolen_s():
    """What a hypervisor has taken from all CPUs so far."""
    return int(pathlib.Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


class Run:
    """A traced run, and what the kernel says of it: margins must not come from the report."""

    def __init__(self, source, toolchain, *arguments, **options):
        self.program = build(source, toolchain, PROGRAMS / "run_delay.c", "-Wl,--wrap=main")
        stolen_before_s = stolen_s()
        self.result = trace(self.program, *arguments, **options)
        self.stolen_s = stolen_s() - stolen_before_s
        self.delay_s = float(pathlib.Path("run-delay").read_text())


class Report(dict):
    """The JSON for one case of losses.c."""

    def __init__(self, toolchain, case, **options):
        self.run = Run("losses.c", toolchain, case, **options)
        self.program = self.run.program
        super().__init__(omptlog_json("report", self.run.result.trace))
        self.time = self["time_s"]
        # What the other processes of this machine took, and what starting and ending cost.
        self.noise = self.run.delay_s + self.run.stolen_s
        self.margin = 0.03 + self.noise
        assert self["threads"] == 2
        total = sum(filter(None, self.time.values()))
        assert total == pytest.approx(2 * self["window_s"], abs=1e-8)

    def near(self, seconds):
        return pytest.approx(seconds, abs=0.05 * seconds + self.margin)

    def findings(self, cause):
        return [finding for finding in self["findings"] if finding["cause"] == cause]

    def assert_finding(self, cause, marker, lost, gain):
        found = self.findings(cause)
        if not found and self.noise > lost / 2:
            pytest.skip("the machine is too busy for this loss to show")
        assert (found[0]["file"], found[0]["line"]) == (str(self.program.source),
                                                        self.program.line(marker))
        assert (found[0]["lost_s"], found[0]["gain_s"]) == (self.near(lost), self.near(gain))


def test_serial_then_balanced(toolchain):
    report = Report(toolchain, "serial")
    assert report.time["work"] == report.near(0.3)
    assert report.time["serial"] == report.near(0.1)
    report.assert_finding("serial", "/* after serial */", 0.1, 0.05)


@pytest.mark.parametrize("case, marker", [("imbalance", "/* uneven */"),
                                          ("alternating", "/* alternating */"),
                                          ("dynamic", "/* two long iterations */")])
def test_imbalance(toolchain, case, marker):
    report = Report(toolchain, case)
    assert report.time["work"] == report.near(0.4)
    assert report.time["imbalance"] == report.near(0.2)
    report.assert_finding("imbalance", marker, 0.2, 0.1)


def test_single(toolchain):
    report = Report(toolchain, "single")
    assert report.time["limited"] == report.near(0.2)
    report.assert_finding("limited", "/* alone */", 0.2, 0.1)


def test_preemption_is_not_imbalance(toolchain):
    report = Report(toolchain, "preempted")
    if report.run.delay_s == 0:
        pytest.skip("this kernel does not report run delay")
    tick_s = 1 / os.sysconf("SC_CLK_TCK")
    assert report.time["imbalance"] < 0.03 * 2 * report["window_s"] + report.run.stolen_s + tick_s
    assert sum(thread["preempted_s"] for thread in report["per_thread"]) == pytest.approx(
        report.run.delay_s, rel=0.1, abs=0.05)
    assert report.time["preempted"] > 0.1
    assert report["findings"][0]["cause"] == "preempted"
    assert report["findings"][0]["line"] == report.program.line("/* balanced */")


def test_sleep_is_neither_work_nor_imbalance(toolchain):
    report = Report(toolchain, "asleep")
    assert report.time["work"] == report.near(0.2)
    assert report.time["blocked"] == report.near(0.4)
    report.assert_finding("blocked", "/* one sleeps */", 0.4, 0.2)


def test_stopped_process_is_not_imbalance(toolchain):
    report = Report(toolchain, "stopped")
    assert report.time["imbalance"] == report.near(0.03)
    report.assert_finding("blocked", "/* stopped here */", 1, 0.5)


def test_sleep_before_the_first_region_and_after_the_last(toolchain):
    report = Report(toolchain, "naps", through_run=True)
    assert report.time["blocked"] == report.near(0.3)
    report.assert_finding("blocked", "/* between naps */", 0.6, 0.3)
    assert all(finding["lost_s"] < 2 * report.margin for finding in report.findings("serial"))


def test_lock_is_blamed_on_the_holder(toolchain):
    report = Report(toolchain, "lock")
    assert report.time["lock"] == report.near(0.09)
    report.assert_finding("lock", "/* A */", 0.09, 0.045)


def test_chain_of_tasks(toolchain):
    report = Report(toolchain, "chain")
    assert report["span_s"] == report.near(1)
    assert report.time["starved"] == report.near(1)
    assert report["ceiling_limit"]["cause"] == "tasks" and report["ceiling"][-1]["speedup"] < 1.5
    report.assert_finding("starved", "/* chained */", 1, 0.5)


def test_independent_tasks(toolchain):
    report = Report(toolchain, "independent")
    assert report["span_s"] == report.near(0.1)
    assert report.time["work"] == report.near(1)
    assert all(finding["lost_s"] < 2 * report.margin for finding in report["findings"])


def test_taskloop_of_one_thread_sets_no_ceiling(toolchain):
    """One thread gets a single task, or ten. A team would get more."""
    result = trace(build("losses.c", toolchain), "taskloop", env={"OMP_NUM_THREADS": 1})
    report = omptlog_json("report", "--all", result.trace)
    assert report["ceiling_limit"]["cause"] != "tasks"
    assert "task" in [site["kind"] for site in report["sites"]]


def test_fibonacci(toolchain):
    report = Report(toolchain, "no_cut_off")
    assert [finding["line"] for finding in report.findings("too_fine")] == [
        report.program.line("/* recursive */")]


def test_fibonacci_with_a_cut_off(toolchain):
    assert Report(toolchain, "cut_off").findings("too_fine") == []


@pytest.mark.parametrize("name, cause", [
    ("serial", "serial"), ("imbalance", "imbalance"), ("limited", "limited"), ("lock", "lock"),
    ("starved", "starved"), ("fine_tasks", "too_fine"), ("fine_chunks", "too_fine"),
    ("fine_regions", "too_fine"), ("nested_region", "too_fine"),
    ("blocked", "blocked"), ("contention", "contention"), ("atomic_update", "contention"),
    ("page_faults", "kernel"), ("binding", "binding"), ("preempted", None),
    ("oversubscribed", None), ("wait_policy", None), ("quota", None)])
def test_example_shows_its_cause_and_its_fix_keeps_the_result(name, cause):
    run = Run(ROOT / "examples" / f"{name}.c", CLANG_14, through_run=True)
    assert run.result.stdout == execute(run.program, "fix").stdout != ""
    report = omptlog_json("report", run.result.trace)
    causes = [finding["cause"] for finding in report["findings"] if finding["line"]]
    if cause and cause not in causes and run.delay_s + run.stolen_s > report["wall_s"] / 2:
        pytest.skip("the machine is too busy for this loss to show")
    assert cause is None or cause in causes
