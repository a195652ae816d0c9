"""The display and the traces for the tests that drive tlogview's window."""

import signal

import pytest

from desktop import Viewer, display
from harness import build, trace
from test_screens import write_scenes


@pytest.fixture(scope="module")
def screen():
    with display() as variables:
        yield variables


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    directory = tmp_path_factory.mktemp("viewer")

    def record(name, program, threads, status=0):
        env = {"OMP_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive", "OMPTLOG_NAME": name}
        return trace(build(f"viewer/{program}.c", api=program == "solver"), env=env, status=status,
                     output=f"{name}.tlog", cwd=directory, through_run=True).trace

    return {"four": record("four", "solver", 4), "many": record("many", "solver", 48),
            "tasks": record("tasks", "wavefront", 3),
            "stuck": record("stuck", "deadlock", 4, -signal.SIGALRM)}


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("scenes")
    write_scenes(directory)
    return directory


@pytest.fixture
def viewer(screen, traces):
    with Viewer(screen, traces["four"]) as opened:
        yield opened
