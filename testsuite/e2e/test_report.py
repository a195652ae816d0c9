"""The report's text, options and errors."""

import os
import pty
import re
import shutil

import pytest

from harness import CLANG_14, PROGRAMS, build, info, omptlog, omptlog_json, trace

CLASSES = ["work", "serial", "limited", "imbalance", "lock", "starved", "runtime", "preempted",
           "blocked", "kernel", "tracer", "mpi", "mpi_wait"]


@pytest.fixture(scope="module")
def program():
    return build("losses.c", CLANG_14)


@pytest.fixture(scope="module")
def uneven(program, tmp_path_factory):
    """A run in which the lighter thread waits. With a busier CPU it can be the last instead."""
    for _ in range(10):
        path = trace(program, "imbalance", cwd=tmp_path_factory.mktemp("uneven")).trace
        if info(path)["threads"][1]["kinds"]["barrier"]["total_s"] > 0.15:
            return path
    pytest.fail("the thread with a third of the work never waited")


def prose(text):
    return " ".join(text.split())


def on_terminal(*arguments, env=None):
    ours, theirs = pty.openpty()
    omptlog(*arguments, stdout=theirs, env={"TERM": "xterm", "NO_COLOR": None, **(env or {})})
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return terminal.read(1 << 16).decode()


def test_one_screen(program, uneven):
    shutil.copy(uneven, "my run.tlog")
    text = omptlog("report").stdout
    assert len(text.splitlines()) <= 30
    assert max(map(len, text.splitlines())) <= 80
    assert "\x1b" not in text
    assert re.match(r"losses   2 threads on \d+ CPUs?   \d.* m?s\nOn average \d\.\d of 2", text)
    assert f"losses.c:{program.line('/* uneven */')} for: imbalance" in text
    assert re.search(r"\nEfficiency \(POP\) 0\.\d\d = serial .* x load balance .* x sched", text)
    assert re.search(r"\nNext: tlogview '(\./)?my run\.tlog' --finding 1\n$", text)


def test_colour_only_on_a_terminal(uneven):
    assert "\x1b[1m" in on_terminal("report", uneven)
    assert "\x1b" not in on_terminal("report", uneven, env={"NO_COLOR": "1"})


def test_json(uneven):
    report = omptlog_json("report", uneven)
    assert list(report["time_s"]) == CLASSES
    assert report["window_s"] == report["wall_s"]
    gains = [finding["gain_s"] for finding in report["findings"]]
    assert gains == sorted(gains, reverse=True)
    pop = report["efficiency"]
    assert pop["serial"] * pop["load_balance"] * pop["scheduling"] == pytest.approx(pop["overall"])
    assert [(thread["thread"], thread["thread_name"]) for thread in report["per_thread"]] == [
        (0, "thread 0"), (1, "thread 1")]
    assert "sites" not in report


def test_range(uneven):
    report = omptlog_json("report", "--from", "50ms", "--to", "0.25", uneven)
    assert (report["from_s"], report["to_s"], report["window_s"]) == (0.05, 0.25, 0.2)
    assert sum(filter(None, report["time_s"].values())) == pytest.approx(0.4, abs=1e-8)
    text = omptlog("report", "--from", "50ms", "--to", "0.25", uneven).stdout
    assert re.match(r"This covers \d+% of the run, from 50.0 ms to 250 ms.\n", text)
    assert text.endswith(" --from 0.05 --to 0.25\n")
    assert omptlog("report", "--from", "1h", uneven, status=2).stdout == ""


@pytest.mark.parametrize("file", ["losses.c", "programs/losses.c", PROGRAMS / "losses.c"], ids=str)
def test_site(program, uneven, file):
    line = program.line("/* uneven */")
    text = omptlog("report", "--site", f"{file}:{line}", uneven).stdout
    assert text.startswith(f"losses.c:{line} for in ")
    assert re.search(rf"\n> +{line}  #pragma omp parallel for /\* uneven \*/\n", text)
    assert re.search(r"\n  thread 0 +[\d.]+ ms #+\n  thread 1 +[\d.]+ ms #+\n", text)
    assert re.search(r"\n  longest .* on thread \d, from 0\.\d+ to \d\.\d+ s\n", text)
    assert "Iterations per chunk: mean 1.0" in text

    (site,) = omptlog_json("report", "--site", f"{file}:{line}", uneven)["sites"]
    assert (site["kind"], site["line"], site["count"]) == ("loop", line, 1)
    assert site["thread_work_s"] == pytest.approx([0.3, 0.1], abs=0.05)
    assert sum(bucket["count"] for bucket in site["durations_s"]) == 2


def test_site_as_the_report_prints_it(uneven):
    findings = omptlog_json("report", uneven)["findings"]
    (title,) = [finding["where"] for finding in findings if finding["cause"] == "imbalance"]
    assert omptlog("report", "--site", title, uneven).stdout.startswith(f"{title} in ")


def test_unknown_site(program, uneven):
    line = program.line("/* uneven */")
    for wrong in ("losses.c:1", "losses.c"):
        assert f"try line {line}" in omptlog("report", "--site", wrong, uneven,
                                             status=2).stderr
    assert "--all lists" in omptlog("report", "--site", f"sses.c:{line}", uneven, status=2).stderr


def test_all(program, uneven):
    text = omptlog("report", "--all", uneven).stdout
    assert re.search(rf"\nlosses.c:{program.line('/* uneven */')} for +1 +[\d.]+ ms ", text)
    assert re.search(r"\nthread +work +preempted +CPU share +CPU +moves +faults +system\n", text)
    assert "How long after the fork each worker started" in text
    assert omptlog_json("report", "--all", uneven)["sites"][0]["kind"] == "loop"


@pytest.mark.parametrize("keep", ["first", "last"])
def test_truncated_run(program, keep):
    settings = {"OMPTLOG_MAX_RECORDS": "100K", "OMPTLOG_KEEP": keep}
    path = trace(program, "no_cut_off", env=settings).trace
    text = prose(omptlog("report", path).stdout)
    assert f"losses.c:{program.line('/* recursive */')} task, entered 514,228 times" in text
    report = omptlog_json("report", path)
    assert 0 < report["timeline_s"] < report["wall_s"]
    assert report["window_s"] == report["wall_s" if report["estimated"] else "timeline_s"]
    assert sum(filter(None, report["time_s"].values())) == pytest.approx(2 * report["window_s"])

    window = info(path)["timeline"]
    gap = ["--from", window["end_s"] + 1e-6] if keep == "first" else ["--to", window["start_s"] / 2]
    text = prose(omptlog("report", *gap, path).stdout)
    assert re.match(r"The trace was truncated at .* Nothing was recorded in that time", text)
    assert omptlog_json("report", *gap, path)["from_s"] is None


def test_without_debug_information():
    path = trace(build("losses.c", CLANG_14, "-g0"), "chain").trace
    assert "Compile with -g" in omptlog("report", path).stdout
    findings = omptlog_json("report", path)["findings"]
    starved = [finding for finding in findings if finding["cause"] == "starved"]
    assert (starved[0]["file"], starved[0]["line"]) == (None, None)


def test_says_when_the_start_is_missing(program, uneven):
    def says_so(*arguments):
        return "began at the first OpenMP call" in prose(omptlog("report", *arguments).stdout)

    assert says_so(uneven)
    assert not says_so("--from", "50ms", uneven)
    assert not says_so(trace(program, "lock", output="run.tlog", through_run=True).trace)
    linked = build("exported.c", CLANG_14, api=True)
    assert not says_so(trace(linked, 1, output="linked.tlog").trace)


def test_program_without_openmp():
    program = build("api/pthreads.c", CLANG_14, api=True, openmp=False)
    path = trace(program).trace
    assert re.fullmatch(r"pthreads   [\d.]+ [um]?s\nNo OpenMP thread .* gcc .*summary\n",
                        omptlog("report", "--all", path).stdout, re.DOTALL)
    assert omptlog_json("report", path)["efficiency"]["overall"] is None
    assert omptlog_json("diff", path, path)["classes"]["work"] is None
    advice = trace(program, output="run.tlog", through_run=True).stderr
    assert "No OpenMP thread was recorded. For named regions" in advice


def test_run_prints_it(program):
    result = omptlog("run", program, "lock")
    assert result.stdout == ""
    assert "Efficiency (POP)" in result.stderr
