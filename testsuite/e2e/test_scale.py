"""`run --threads` and `scale` on real programs. Their figures are pinned in screens/series.c."""

import os
import pathlib
import signal

import pytest

from harness import CLANG_14, GCC, OMPTLOG, ROOT, build, execute, omptlog, omptlog_json, started

ECHO_COUNT = ["sh", "-c", 'echo $OMP_NUM_THREADS; exec "$0" "$@"']


def example(name, toolchain=GCC):
    return build(ROOT / "examples" / f"{name}.c", toolchain)


@pytest.fixture
def errand():
    return build("errand.c", GCC)


@pytest.fixture
def counted():
    return build("scaling.c", GCC)


def counts_of(*directory):
    return [(run["threads"], len(run["durations_s"]))
            for run in omptlog_json("scale", *directory)["runs"]]


def test_counts_take_turns_and_the_screen_is_that_of_scale(counted):
    result = omptlog("run", "--threads", "1, 3,2", "--repeat", 2, "-o", "series", *ECHO_COUNT,
                     counted)
    assert result.stdout.split() == list("132132")
    assert counts_of("series") == [(1, 2), (2, 2), (3, 2)]
    assert result.stderr.endswith(omptlog("scale", "series").stdout)


def test_without_a_directory_the_series_is_here(counted):
    assert "speed-up" in omptlog("run", "--threads", "1,2", counted).stderr
    assert counts_of() == [(1, 1), (2, 1)]


def test_one_count_gives_the_report_until_there_is_another(counted):
    assert "did work" in omptlog("run", "--threads", 2, "-o", "series", counted).stderr
    assert "on 2 threads only" in omptlog("scale", "series", status=2).stderr
    assert "speed-up" in omptlog("run", "--threads", 1, "-o", "series", counted).stderr


def test_program_that_ignores_the_variable(counted):
    said = omptlog("run", "--threads", "1,4", "-o", "series", counted, 2).stderr
    assert "does not follow OMP_NUM_THREADS" in said
    assert omptlog_json("scale", "series")["ignores_num_threads"]
    assert counts_of("series") == [(2, 2)]


def test_count_may_be_an_argument(counted):
    for threads in (1, 2):
        omptlog("run", "-q", "-o", "series", counted, threads)
    assert counts_of("series") == [(1, 1), (2, 1)]
    assert "arguments differ" in omptlog_json("scale", "series")["caveats"][0]


def test_other_experiments_and_failed_runs_are_left_out(counted):
    omptlog("run", "-q", "-o", "series", counted, 4)
    omptlog("run", "-q", "--threads", 5, "-o", "series", build("scaling.c", GCC, "-O1"))
    omptlog("run", "-q", "--threads", 3, "-o", "series", "sh", "-c", f"{counted}; exit 1", status=1)
    omptlog("run", "-q", "--threads", "1,2", "-o", "series", counted)
    assert counts_of("series") == [(1, 1), (2, 1)]
    failed, unlike = omptlog_json("scale", "series")["caveats"]
    assert "1 run that failed" in failed and "2 earlier runs" in unlike


def test_ranks_may_vary(counted):
    for ranks in (1, 2):
        for rank in range(ranks):
            omptlog("run", "-q", "-o", "series", counted, env={
                "SLURM_PROCID": rank, "SLURM_NTASKS": ranks, "SLURM_STEP_NUM_TASKS": ranks,
                "SLURM_JOB_ID": 7, "SLURM_STEP_ID": ranks})
    runs = omptlog_json("scale", "series")["runs"]
    assert [(run["threads"], run["ranks"]) for run in runs] == [(2, 1), (4, 2)]


def test_every_run_gets_the_same_input(errand):
    assert omptlog("run", "--threads", "1,2", errand, "copy", input="a\n").stdout == (
        "1 threads\na\n2 threads\na\n")


def test_failure_ends_the_series(errand):
    said = omptlog("run", "--threads", "1,2", errand, "exit", 5, status=5).stderr
    assert "stopped after run 1 of 2" in said and "speed-up" not in said


def test_signal_ends_the_series(counted):
    with started(OMPTLOG, "run", "-q", "--threads", "1,2", "-o", "series", "sh", "-c",
                 f"{counted}; echo ready; exec sleep 60") as run:
        assert run.stdout.readline() == "ready\n"
        run.terminate()
        assert run.wait(30) in (-signal.SIGTERM, 128 + signal.SIGTERM)
    assert len(list(pathlib.Path("series").iterdir())) == 1


@pytest.mark.parametrize("arguments, cause", [
    *((["--threads", text], "expected numbers") for text in ("", "0", "1,,2", "1-4", "2,")),
    (["--threads", "2,1,2"], "2 is there twice"),
    (["--threads", "1,2", "-o", "a.tlog"], "must name a directory")])
def test_bad_counts_are_refused(errand, arguments, cause):
    assert cause in omptlog("run", *arguments, errand, status=2).stderr
    assert not os.listdir()


def series_of(program, *arguments):
    """Skips the test unless both threads mostly had a CPU, without which they do not interfere."""
    omptlog("run", "-q", "--threads", "1,2", "-o", "series", program, *arguments)
    series = omptlog_json("scale", "series")
    if series["runs"][1]["lost_speedup"]["preempted"] > 0.3:
        pytest.skip("the machine is too busy for this loss to show")
    return series


def grown(series):
    return [(finding["cause"], finding["line"]) for finding in series["findings"]
            if finding["cause"] in ("inflation", "replicated")]


@pytest.mark.parametrize("compiler", [GCC, CLANG_14], ids=str)
def test_false_sharing_gets_its_line(compiler):
    program = example("false_sharing", compiler)
    assert execute(program, env={"OMP_NUM_THREADS": 1}).stdout == execute(program, "fix").stdout
    series = series_of(program)
    if series["runs"][1]["speedup"] > 0.7:
        pytest.skip("these CPUs share their caches")
    assert grown(series) == [("inflation", program.line("]++;"))]
    assert "false sharing" in series["findings"][0]["evidence"]


@pytest.mark.parametrize("compiler", [GCC, CLANG_14], ids=str)
def test_missing_for_gets_its_line(compiler):
    program = example("missing_for", compiler)
    omptlog("run", "-q", "--threads", "1,4", "-o", "series", program)
    work = [omptlog_json("report", run["trace"])["time_s"]["work"]
            for run in omptlog_json("scale", "series")["runs"]]
    if not 3.3 < work[1] / work[0] < 4.8:
        pytest.skip("the CPUs changed their speed between the runs")
    assert grown(omptlog_json("scale", "series")) == [
        ("replicated", program.line("void fill_slowly") + 2)]


def test_work_that_is_shared_out_does_not_grow():
    omptlog("run", "-q", "--threads", "1,4", "-o", "series", example("missing_for"), "fix")
    assert "replicated" not in dict(grown(omptlog_json("scale", "series")))
