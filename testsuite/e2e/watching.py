"""For tests that look at a traced program while it runs."""

import contextlib
import pathlib
import subprocess
import sys
import time

import harness


@contextlib.contextmanager
def running(program, *arguments, env=None):
    command, env = harness.trace_command(program, *arguments,
                                         env={"OMP_WAIT_POLICY": "passive", **(env or {})})
    with subprocess.Popen(command, env=harness.environment(**env),
                          stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + harness.TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def progress():
    """The regions that flood.c has completed."""
    path = pathlib.Path("progress")
    return int.from_bytes(path.read_bytes(), sys.byteorder) if path.exists() else 0
