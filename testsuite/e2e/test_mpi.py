"""Runs under Open MPI, on this machine alone."""

import pathlib
import re
import shlex
import shutil

import pytest

from export_readers import export, otf2_print, query, read_csv, read_otf2, read_perfetto
from harness import (CLANG_14, GCC, LIBRARY, MPIRUN, OMPTLOG, ROOT, build, execute, omptlog,
                     omptlog_json, processes, tlogview)

UNIT_S = 0.3


def mpirun(ranks, *command, env=None, **options):
    return execute(*MPIRUN, "-n", ranks, *command,
                   env={"OMP_WAIT_POLICY": "passive", **(env or {})}, **options)


def gptl(toolchain=CLANG_14):
    flags = [shlex.split(execute("mpicc", f"--showme:{step}").stdout)
             for step in ("compile", "link")]
    return build(ROOT / "examples" / "gptl.c", toolchain, *flags[0], *flags[1], api=True)


def test_gptl_example():
    mpirun(8, OMPTLOG, "run", "-o", "traces", gptl(), UNIT_S)
    rows = [row for row in omptlog_json("summary", "traces")["regions"] if row["kind"] == "user"]
    published = [("total", 8, 8, 7.375, 3.021, 9, [(rank, 0) for rank in range(6)], 2, (7, 0)),
                 ("nranks-iam+mythread", 16, 8, 5.5, 2.449, 9, [(0, 1)], 1, (7, 0)),
                 ("1-5_iam", 5, 5, 3, 1.581, 5, [(5, 0)], 1, (1, 0))]
    assert len(rows) == len(published)
    for row, (name, calls, ranks, mean, std_dev, most, slowest, least, fastest) in zip(rows,
                                                                                       published):
        assert (row["name"], row["ncalls"], row["nranks"]) == (name, calls, ranks)
        # A sleep can only be too long.
        for seconds, units in ((row["mean_s"], mean), (row["wallmax"]["s"], most),
                               (row["wallmin"]["s"], least)):
            assert units - 0.02 < seconds / UNIT_S < units + 0.8
        assert row["std_dev_s"] / UNIT_S == pytest.approx(std_dev, abs=0.4)
        assert (row["wallmax"]["rank"], row["wallmax"]["thread"]) in slowest
        assert (row["wallmin"]["rank"], row["wallmin"]["thread"]) == fastest
    assert omptlog("summary", "traces").stdout.startswith("gptl   8 ranks, 2 threads each   ")


def assert_one_run(path, ranks):
    found = processes(path)
    assert [process["rank"] for process in found] == list(range(ranks))
    assert len({process["run"] for process in found}) == 1
    assert {len(process["threads"]) for process in found} == {2}


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    directory = tmp_path_factory.mktemp("mpi")
    result = mpirun(3, OMPTLOG, "run", "-o", directory, gptl(), 0.01)
    result.trace = directory
    return result


def test_ranks_do_not_each_print_a_report(launch):
    assert_one_run(launch.trace, 3)
    assert len(list(launch.trace.iterdir())) == 3
    (hint,) = [line for line in launch.stderr.splitlines() if " wrote " not in line]
    assert "omptlog report" in hint and launch.stdout == ""


def test_variables_alone():
    mpirun(3, "-x", f"OMP_TOOL_LIBRARIES={LIBRARY}", "-x", "OMPTLOG_OUTPUT=traces",
           build("two_loops.c"), 1, 1)
    assert_one_run("traces", 3)
    assert "No MPI call was recorded" in omptlog("report", "traces").stdout


def test_gcc_program_into_a_named_file():
    mpirun(2, OMPTLOG, "run", "-o", "job.tlog", gptl(GCC), 0.01)
    assert sorted(path.name for path in pathlib.Path().iterdir()) == ["job.0.tlog", "job.1.tlog"]
    assert_one_run("job.tlog", 2)


def test_launcher_under_run():
    result = omptlog("run", "-o", "traces", *MPIRUN, "-n", 2, build("two_loops.c"), 1, 1)
    assert_one_run("traces", 2)
    assert result.stderr.count("did work") == 1


def test_two_launches_are_two_runs():
    for ranks in (3, 2):
        mpirun(ranks, OMPTLOG, "run", "-o", "traces", build("two_loops.c"), 1, 1)
    assert [process["rank"] for process in processes("traces")] == [0, 1, 2, 0, 1]
    result = omptlog("summary", "traces")
    assert "2 ranks" in result.stdout and "newest of 2 runs" in result.stderr


def test_one_time_axis(launch):
    """No rank leaves MPI_Init before all have entered it, and so have started."""
    export("sqlite", "out.db", launch.trace)
    (last_start, first_end), = query("out.db", "SELECT max(start_ns), min(end_ns) FROM processes")
    totals = query("out.db", "SELECT start_ns, start_ns + duration_ns FROM spans "
                   "JOIN sites ON site = id WHERE name = 'total'")
    assert len(totals) == 3 and last_start > 0
    assert all(last_start < start < end < first_end for start, end in totals)


def test_every_command_reads_one_run(launch):
    path = launch.trace
    assert omptlog_json("report", path)["threads"] == 6
    assert omptlog_json("summary", path)["nranks"] == 3
    assert omptlog_json("diff", path, path)["new"].items() >= {"runs": 1, "threads": 6}.items()
    dump = omptlog("dump", path).stdout
    assert sorted(re.findall(r'rank (\d) .* begin +user "total"', dump)) == ["0", "1", "2"]
    assert "newest" not in omptlog("resolve", path).stderr


def test_viewer_draws_the_ranks_that_are_there(launch):
    assert "missing" not in tlogview("--png", "all.png", launch.trace).stderr
    copy_of_rank(launch, 1).unlink()
    assert "rank 1 of 3 is missing" in tlogview("--png", "some.png", "traces").stderr
    assert pathlib.Path("all.png").read_bytes() != pathlib.Path("some.png").read_bytes()


def test_exports_keep_ranks(launch):
    for format, output in (("csv", "out.csv"), ("perfetto", "out.json"), ("otf2", "out.otf2"),
                           ("sqlite", "out.db")):
        assert "warning" not in export(format, output, launch.trace).stderr
    assert [row["rank"] for row in read_csv("out.csv") if row["name"] == "1-5_iam"] == ["1", "2"]
    for slices in (read_perfetto("out.json"), read_otf2("out.otf2")):
        assert [piece.process[:12] for piece in sorted(slices, key=lambda piece: piece.process)
                if piece.name == "1-5_iam"] == ["rank 1: gptl", "rank 2: gptl"]
    assert query("out.db", "SELECT experiment, rank FROM processes") == [(1, 0), (1, 1), (1, 2)]
    assert len(re.findall(r"REGION.*nranks-iam", otf2_print("-G", "out.otf2"))) == 1


def copy_of_rank(launch, rank):
    shutil.copytree(launch.trace, "traces")
    return pathlib.Path(processes("traces")[rank]["file"])


@pytest.mark.parametrize("command", ["info", "summary", "report", "dump"])
def test_missing_rank_is_named(launch, command):
    copy_of_rank(launch, 1).unlink()
    assert "rank 1 of 3 is missing" in omptlog(command, "traces").stderr


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: bytes(len(data)),
                                    lambda data: data[:len(data) // 2]],
                         ids=["empty", "zeros", "cut"])
def test_damaged_rank_is_named(launch, damage):
    path = copy_of_rank(launch, 2)
    path.write_bytes(damage(path.read_bytes()))
    assert path.name in omptlog("summary", "traces").stderr
    total = next(row for row in omptlog_json("summary", "traces")["regions"]
                 if row["name"] == "total")
    assert total["nranks"] >= 2


def test_database_takes_a_late_rank(launch):
    copy_of_rank(launch, 0).unlink()
    export("sqlite", "out.db", "traces")
    assert "has grown" in export("sqlite", "out.db", launch.trace).stderr
    assert "already there" in export("sqlite", "out.db", "traces").stderr
    assert query("out.db", "SELECT experiment, rank FROM processes") == [(1, 0), (1, 1), (1, 2)]
