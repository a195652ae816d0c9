"""One launch is one run, and no other is. Slurm and other hosts are mocked; MPICH is real."""

import contextlib
import os
import pathlib
import shlex
import shutil
import signal
import subprocess

import pytest

from harness import (CLANG_14, LIBRARY, MPIRUN, OMPTLOG, build, environment, execute, info,
                     omptlog, omptlog_json, processes, started, trace)

HYDRA = "mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo".split()
LAUNCHERS = {"open-mpi": MPIRUN, "hydra": HYDRA, "hydra-port": [*HYDRA, "-pmi-port"]}
TRACING = {"OMP_TOOL_LIBRARIES": LIBRARY, "OMPTLOG_OUTPUT": "traces"}


@pytest.fixture
def errand():
    return build("errand.c", CLANG_14)


@pytest.fixture(params=LAUNCHERS.values(), ids=LAUNCHERS)
def launcher(request):
    return request.param


def runs(path="traces"):
    """The (name, rank) of each process, run by run."""
    found = {}
    for process in processes(path):
        found.setdefault(process["run"], []).append((process["name"], process["rank"]))
    assert omptlog_json("report", path)["threads"] == 2 * len(set(list(found.values())[-1]))
    return sorted(found.values())


@contextlib.contextmanager
def job_that_waits(*command, ranks, env=None):
    """Its ranks have all run their region, and end when the block does."""
    script = '"$0" sleep 100 & while [ ! -e go ]; do sleep 0.05; done; kill $!'
    with subprocess.Popen([*map(str, command), "sh", "-c", script, build("errand.c", CLANG_14)],
                          env=environment(**(env or {})), text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        try:
            assert [job.stdout.readline() for _ in range(ranks)] == ["2 threads\n"] * ranks
            yield job
        finally:
            pathlib.Path("go").touch()
            job.said = job.communicate()[1]


def next_command(screen):
    return shlex.split(screen.split("Next: ")[1].split(" --finding")[0])


@pytest.mark.parametrize("output, first, second", [
    ("traces", "traces", "traces/errand.tlog"), ("t.tlog", ".", "t.tlog")])
def test_the_next_command_opens_all_ranks_of_its_run(errand, output, first, second):
    for expected in (first, second):
        execute(*MPIRUN, "-n", 2, OMPTLOG, "run", "-o", output, errand)
        assert next_command(omptlog("report", output).stdout) == ["tlogview", expected]
        assert processes(expected) == processes(output)[-2:]


def test_the_next_command_lists_the_files_of_an_older_job(errand):
    for ranks in (2, 1):
        execute(*MPIRUN, "-n", ranks, OMPTLOG, "run", "-o", "traces", errand)
    files = [process["file"] for process in processes("traces")]
    assert next_command(omptlog("scale", "traces").stdout) == ["tlogview", *files[:2]]
    assert [run["trace"] for run in omptlog_json("scale", "traces")["runs"]] == [files[2], None]
    for ranks in (5, 1):
        execute(*MPIRUN, "-n", ranks, OMPTLOG, "run", "-o", "traces", errand)
    assert next_command(omptlog("scale", "traces").stdout) == ["tlogview", "traces"]


def test_two_jobs_at_once(launcher, errand):
    with job_that_waits(*launcher, "-n", 2, ranks=2, env={**TRACING, "OMPTLOG_NAME": "a"}):
        execute(*launcher, "-n", 2, errand, env={**TRACING, "OMPTLOG_NAME": "b"})
    assert runs() == [[("a", 0), ("a", 1)], [("b", 0), ("b", 1)]]


@pytest.mark.parametrize("other_job", [(), (OMPTLOG, "run")])
def test_run_reports_on_the_job_that_it_launched(launcher, other_job, errand):
    with job_that_waits(OMPTLOG, "run", "-o", "traces", "--name", "ours", *launcher, "-n", 2,
                        ranks=2) as ours:
        execute(*launcher, "-n", 2, *other_job, errand, env={**TRACING, "OMPTLOG_NAME": "theirs"})
    assert "\nours " in "\n" + ours.said and "theirs" not in ours.said


@pytest.mark.parametrize("inside", ["", f"{OMPTLOG} run"])
def test_ranks_that_start_the_program_twice(launcher, inside, errand):
    execute(*launcher, "-n", 2, "sh", "-c", f'{inside} "$0"; sleep 1.2; {inside} "$0"', errand,
            env=TRACING)
    assert runs() == [[("errand", 0), ("errand", 0), ("errand", 1), ("errand", 1)]]
    result = omptlog_json("diff", "traces", "traces")["new"]
    assert result["runs"] == 1 and result["wall_s"] > 1.2


def slurm(rank, ranks, job, **others):
    return {"SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": ranks, "SLURM_JOB_ID": job,
            "SLURM_STEP_ID": 0, **others}


@pytest.mark.parametrize("variables", [
    lambda rank, job: slurm(rank, 2, job, PMI_RANK=rank, PMI_SIZE=2, PMI_JOBID=f"{job}.0"),
    lambda rank, job: slurm(rank, 2, 7, SLURM_RESTART_COUNT=job),
    lambda rank, job: {"PMI_RANK": rank, "PMI_SIZE": 2, "PMI_JOBID": job},
    lambda rank, job: slurm(0, 1, 7, PMI_RANK=rank, PMI_SIZE=2, FLUX_TASK_RANK=rank,
                            FLUX_JOB_ID=job),
], ids=["pmi2", "queued-again", "pmi", "flux"])
def test_job_array(variables, errand):
    for rank, job in ((0, 1), (1, 2), (1, 1), (0, 2)):
        trace(errand, output="traces", env={**variables(rank, job), "OMPTLOG_NAME": job})
    assert runs() == [[("1", 0), ("1", 1)], [("2", 0), ("2", 1)]]


def test_job_of_one_rank_can_repeat(errand):
    omptlog("run", "--repeat", 3, "-o", "traces", errand, env=slurm(0, 1, 7))
    assert runs() == [[("errand", 0)]] * 3


@pytest.mark.parametrize("tasks", [1, 4])
def test_launcher_in_an_interactive_slurm_shell(launcher, tasks, errand):
    shell = slurm(0, tasks, 7, PMI_RANK=0, PMI_SIZE=tasks, PMI_JOBID="7.0")
    result = omptlog("run", "-o", "traces", *launcher, "-n", 2, errand, env=shell)
    assert runs() == [[("errand", 0), ("errand", 1)]]
    assert "errand   4 threads" in result.stderr and "no trace" not in result.stderr


@pytest.mark.parametrize("shell", [slurm(0, 4, 7), slurm(0, 4, 7, PMI_RANK=0, PMI_SIZE=4)])
def test_what_is_typed_in_a_slurm_shell_is_no_rank(shell, errand):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb", 0) as keys, os.fdopen(terminal) as source:
        keys.write(f"{OMPTLOG} run --repeat 2 -o traces {errand}; exit\n".encode())
        execute("bash", "--rcfile", "/dev/null", stdin=source, env={**shell, "HISTFILE": ""})
    assert runs() == [[("errand", None)]] * 2


def test_script_on_the_input_of_each_task_is_a_rank(errand):
    for rank in (0, 1):
        execute("bash", input=f"{OMPTLOG} run -o traces {errand}; true", env=slurm(rank, 2, 7))
    assert runs() == [[("errand", 0), ("errand", 1)]]


@pytest.mark.parametrize("tasks", [1, 4])
def test_what_was_detached_from_an_interactive_step_is_no_rank(tasks, errand):
    assert info(trace(errand, env=slurm(0, tasks, 7, SLURM_PTY_PORT=1)).trace)["rank"] is None


def test_rank_that_leaves_a_program_in_the_background(launcher, errand):
    script = '"$0"; (sh -c \'sleep 0.3; exec "$0"\' "$0" &) | cat'
    execute(*launcher, "-n", 2, "sh", "-c", script, errand, env=TRACING)
    assert runs() == [[("errand", 0), ("errand", 0), ("errand", 1), ("errand", 1)]]


def test_copy_of_a_trace_counts_once(errand):
    trace(errand, output="traces/b.tlog")
    shutil.copy("traces/b.tlog", "traces/c.tlog")
    pathlib.Path("traces/a.tlog").write_bytes(pathlib.Path("traces/b.tlog").read_bytes()[:-40])
    assert (info("traces")["file"], info("traces")["damaged"]) == ("traces/b.tlog", False)
    assert "c.tlog holds the same process as traces/b.tlog" in omptlog("info", "traces").stderr
    os.chdir("traces")
    assert omptlog_json("report")["threads"] == 2


def elsewhere():
    return {"LD_PRELOAD": build("other_host.c", openmp=False, shared=True),
            "OMP_TOOL_LIBRARIES": LIBRARY}


def test_run_takes_ranks_on_hosts_that_did_not_get_its_id(errand):
    script = ('export OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=ours; OMPI_COMM_WORLD_RANK=0 "$0";'
              'export LD_PRELOAD="$1" OMPI_COMM_WORLD_RANK=1; unset OMPTLOG_RUN OMPI_OMPTLOG_RUN;'
              '"$0";'
              'PMIX_NAMESPACE=theirs OMPTLOG_NAME=theirs "$0"')
    said = omptlog("run", "sh", "-c", script, errand, elsewhere()["LD_PRELOAD"]).stderr
    assert "errand   4 threads" in said


@pytest.mark.parametrize("unset, is_ours", [("OMPTLOG_RUN", True),
                                            ("OMPTLOG_RUN OMPI_OMPTLOG_RUN", False)])
def test_job_that_runs_only_on_other_hosts(errand, unset, is_ours):
    script = f'unset {unset}; LD_PRELOAD="$1" OMPI_COMM_WORLD_RANK=0 PMIX_NAMESPACE=a "$0"'
    said = omptlog("run", "sh", "-c", script, errand, elsewhere()["LD_PRELOAD"]).stderr
    assert ("errand   2 threads" in said) == is_ours


def test_what_another_host_may_be_writing_is_left_alone(errand):
    def contents():
        return {path.name: path.read_bytes() for path in pathlib.Path().iterdir()}

    with started(errand, "sleep", 100, env={**elsewhere(), "OMPTLOG_OUTPUT": "t.tlog"}) as job:
        job.stdout.readline()
        job.send_signal(signal.SIGSTOP)
        os.waitpid(job.pid, os.WUNTRACED)
        before = contents()
        assert (info("t.tlog")["running"], info("t.tlog")["abrupt"]) == (True, False)
        assert "died" not in omptlog("info", "t.tlog").stdout
        for command in (("resolve", "t.tlog"), ("run", "-o", "t.tlog", errand)):
            assert "on node17 may still be writing" in omptlog(*command, status=1).stderr
        assert contents() == before
    omptlog("resolve", "--force", "t.tlog")
    assert os.listdir() == ["t.tlog"]
    assert (info("t.tlog")["abrupt"], info("t.tlog")["regions"]) == (True, 1)


def test_force_does_not_touch_what_is_seen_to_run(errand):
    with started(OMPTLOG, "run", "-o", "t.tlog", errand, "sleep", 100) as job:
        job.stdout.readline()
        assert "still writing" in omptlog("resolve", "--force", "t.tlog", status=1).stderr
