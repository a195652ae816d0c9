"""How much slower a whole program runs under each tool.

A shared machine's speed drifts by more from one run to the next than a tool costs. So a traced
and an untraced run are under way together, and take turns of a few hundredths of a second.
"""

import argparse
import os
import random
import select
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import time

from tools import available, confine, empty_directory, launcher, middle

from harness import environment, execute, words

THREADS = 2
TURN_S = (0.02, 0.04)  # of no fixed length, which a program's own period could keep step with
# What a tool does before the program's start and after its exit is left out.
SCRIPT = 'echo ready; read -r; "$@" >/dev/null 2>&1 </dev/null; echo "status $?"; read -r'


class Runner:
    def __init__(self, tool, command, on_libgomp):
        outer, inner = launcher(tool, on_libgomp)
        self.tool, self.seconds, self.status = tool, 0, None
        self.process = subprocess.Popen(
            words([*outer, "bash", "-c", SCRIPT, "-", *inner, *command]), bufsize=0,
            env=environment(OMP_NUM_THREADS=THREADS), cwd=empty_directory(tool),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            start_new_session=True, preexec_fn=confine(THREADS))
        next(line for line in self.process.stdout if line == b"ready\n")
        os.killpg(self.process.pid, signal.SIGSTOP)
        self.process.stdin.write(b"\n")

    def take_turn(self, seconds):
        start = time.perf_counter()
        os.killpg(self.process.pid, signal.SIGCONT)
        has_spoken = select.select([self.process.stdout], [], [], seconds)[0]
        os.killpg(self.process.pid, signal.SIGSTOP)
        self.seconds += time.perf_counter() - start
        if has_spoken and (line := self.process.stdout.readline()).startswith(b"status"):
            self.status = int(line.split()[1])

    def finish(self):
        os.killpg(self.process.pid, signal.SIGCONT)
        self.process.communicate()


def race(tool, command, on_libgomp):
    """The seconds untraced and under the tool."""
    runners = [Runner(each, command, on_libgomp) for each in ("none", tool)]
    try:
        order = random.sample(runners, len(runners))
        while order := [runner for runner in order if runner.status is None]:
            seconds = random.uniform(*TURN_S)
            for runner in order:
                runner.take_turn(seconds)
    finally:
        for runner in runners:
            runner.finish()
    for runner in runners:
        if runner.status != 0:
            sys.exit(f"{shlex.join(command)}: status {runner.status} under {runner.tool}")
    return [runner.seconds for runner in runners]


def whole_program(command, rounds):
    on_libgomp = "libgomp" in execute("ldd", command[0]).stdout
    print(f"\n{shlex.join(command)}")
    for tool in os.environ.get("TOOLS", "floor,omptlog,tracy,eztrace").split(","):
        if not available(tool, on_libgomp):
            continue
        races = [race(tool.replace("omptlog", "default"), command, on_libgomp)
                 for _ in range(rounds)]
        print("  {:9}{:6.1f}% ±{:.1f} slower than {:.2f} s".format(
            tool, *middle([100 * (traced / plain - 1) for plain, traced in races]),
            statistics.median(plain for plain, _ in races)), flush=True)


def program_command(text):
    command = shlex.split(text)
    if not command or not shutil.which(command[0]):
        raise argparse.ArgumentTypeError(f"'{text}' does not begin with a program")
    return [os.path.abspath(shutil.which(command[0])), *command[1:]]
