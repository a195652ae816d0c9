#!/usr/bin/python3
"""What the recorder costs, beside no tool, the least a tool can do, Tracy and EZTrace.

    testsuite/bench/recorder.py [--rounds N] [--program COMMAND]... [PART...]

The parts are overhead, flushes, size, limits, bystander and reading, and by default all run. Each
--program is timed whole, on two threads; without a PART, only they are. Build first with
testsuite/run, and get the other tools with `testsuite/dependencies bench`. RUNTIME=libgomp, or
another part of a runtime's name, leaves the others out; WORKLOADS=task,cg does so for workloads,
and TOOLS=omptlog,floor for the tools that a --program runs under.
"""

import argparse
import math
import os
import random
import re
import signal
import statistics
import subprocess
import tempfile
import time

from tools import HERE, available, confine, empty_directory, launcher, middle  # finds the harness
from whole_programs import program_command, whole_program

from harness import CLANG_14, CLANG_19, C_TOOLCHAINS, OMPTLOG
from harness import build, environment, execute, info, words

COUNTS = {"region": 150000, "barrier": 500000, "critical": 800000, "task": 600000, "chunk": 400000,
          "cg": 4000, "sort": 1500000, "paced": 25000, "6us": 20000, "50us": 3000, "thread": 3000}
SLICES = 20
CONSTRUCTS = ("region", "barrier", "critical", "task")
CONTENDED = ("region", "barrier", "critical", "chunk")  # and so far slower in a team
RATIOS = (("omptlog", "floor"), ("truncated", "omptlog"), ("tracy", "omptlog"),
          ("eztrace", "omptlog"))


def prepare(tool, name, toolchain, threads, count):
    """The command, its variables and an empty directory for it."""
    program = build(HERE / "recorder" / "workloads.c", toolchain)
    outer, inner = launcher(tool, toolchain.is_gcc)
    return (words([*outer, *inner, program, name, count]),
            {"OMP_NUM_THREADS": threads, "OMP_PROC_BIND": "true"}, empty_directory(tool))


def run(tool, name, toolchain, threads, count=None):
    """The figures that the program prints, with the bytes that the tool wrote."""
    command, env, directory = prepare(tool, name, toolchain, threads, count or COUNTS[name])
    result = execute(*command, env=env, cwd=directory, input="\n", preexec_fn=confine(threads))
    return {**figures(result.stdout),
            "bytes": sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())}


def figures(text):
    return {key: float(value) for key, value in re.findall(r"(\w+)=([\d.]+)", text)}


def one_after_another(tools, key, *workload):
    return [run(tool, *workload)[key] for tool in tools]


def run_slice(process, key):
    """Stops the process afterwards, or its idle threads would spin through the others' turns."""
    os.killpg(process.pid, signal.SIGCONT)
    print(file=process.stdin, flush=True)
    line = next(line for line in process.stdout if "ns=" in line)
    os.killpg(process.pid, signal.SIGSTOP)
    return figures(line)[key]


def take_turns(processes, key):
    """In a new order each time, since a slice pays for what the one before did to the caches."""
    found = {process: run_slice(process, key)
             for process in random.sample(processes, len(processes))}
    return [found[process] for process in processes]


def in_slices(tools, key, name, toolchain, threads):
    """The tools take turns of a few milliseconds, so that a machine's drift hits all alike."""
    count = COUNTS[name] // SLICES // (threads if name in CONTENDED else 1) ** 2
    processes = []
    try:
        for tool in tools:
            command, env, directory = prepare(tool, name, toolchain, threads, count)
            processes.append(subprocess.Popen(
                command, env=environment(**env), cwd=directory, text=True, start_new_session=True,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                preexec_fn=confine(threads)))
        table = [take_turns(processes, key) for _ in range(SLICES + 1)]
    finally:
        for process in processes:
            os.killpg(process.pid, signal.SIGCONT)  # killed, libomp would leave a file in /dev/shm
            process.communicate()
    # The first turn warms up. A mean, since only some turns write a block.
    return [statistics.mean(turns) for turns in zip(*table[1:])]


def interleave(rounds, measure, tools, *workload):
    """{tool: its figure in each round}"""
    return dict(zip(tools, zip(*(measure(tools, *workload) for _ in range(rounds)))))


def differences(samples, tool):
    return [traced - plain for traced, plain in zip(samples[tool], samples["none"])]


def added(samples, tool):
    return middle(differences(samples, tool))


def ratio(samples, over, under):
    """The median over rounds of one tool's cost over another's; NaN if that is lost in noise."""
    if over not in samples or min(statistics.quantiles(differences(samples, tool), n=4)[0]
                                  for tool in (over, under)) <= 0:
        return math.nan
    return statistics.median(
        a / b for a, b in zip(differences(samples, over), differences(samples, under)))


def cases():
    for threads in (1, 2):
        for toolchain in C_TOOLCHAINS:
            runtime = "libgomp" if toolchain.is_gcc else f"libomp {toolchain.name[-2:]}"
            if os.environ.get("RUNTIME", "") in runtime:
                yield toolchain, threads, f"{runtime}, {threads} thread(s)"


def workloads(toolchain, threads):
    """libomp hands a team of one a whole loop at once, so it has no chunks to measure."""
    names = (*CONSTRUCTS, *["chunk"] * (threads > 1 or toolchain.is_gcc),
             *(("6us", "50us") if threads > 1 else ("thread",)), "cg", "sort")
    return [name for name in names if name in os.environ.get("WORKLOADS", name).split(",")]


def installed(on_libgomp, *tools):
    return [tool for tool in tools if available(tool, on_libgomp)]


def overhead(rounds):
    for toolchain, threads, label in cases():
        tools = installed(toolchain.is_gcc, "none", "floor", "omptlog", "truncated", "tracy",
                          "eztrace")
        print(f"\n{label}: ns untraced, then added, per construct, thread, CG step or sorted key\n"
              f"{'':9}" + "".join(f"{tool:>16}" for tool in tools) + " /floor trunc/ tracy/    ez/")
        for name in workloads(toolchain, threads):
            # So many threads make EZTrace abort.
            usable = [tool for tool in tools if (tool, name) != ("eztrace", "thread")]
            samples = interleave(rounds, in_slices, usable, "ns", name, toolchain, threads)
            print(f"{name:9}{statistics.median(samples['none']):16.1f}"
                  + "".join("{:9.1f} ±{:<5.0f}".format(*added(samples, tool)) if tool in usable
                            else " " * 16 for tool in tools[1:])
                  + "".join(f"{ratio(samples, *pair):7.2f}" for pair in RATIOS), flush=True)


def whole_runs(tools, command, on_libgomp):
    """Seconds from the program's start to its exit, which leaves out what a tool does later."""
    found = {}
    for tool in random.sample(tools, len(tools)):
        outer, inner = launcher(tool, on_libgomp)
        timed = ["bash", "-c", 'TIMEFORMAT=seconds=%R; time "$@"', "-", *inner, *command]
        result = execute(*outer, *timed, cwd=empty_directory(tool), preexec_fn=confine(2),
                         timeout=None)
        found[tool] = figures(result.stderr)["seconds"]
    return [found[tool] for tool in tools]


def flushes(rounds):
    print("\nns per construct spent compressing and writing, by the pauses that the trace records")
    for name in CONSTRUCTS:
        costs = []
        for _ in range(rounds):
            run("omptlog", name, CLANG_19, 1, 100000)
            dump = execute(OMPTLOG, "dump", "--all", "omptlog").stdout
            costs.append(sum(map(float, re.findall(r"flush took=(\S+)", dump))) * 1e9 / 100000)
        print("{}: {:.1f} ±{:.1f}".format(name, *middle(costs)), flush=True)


def size(_):
    print("\nbytes per OMPT event (the floor's callbacks on libomp 19, which reports chunks)")
    for toolchain, threads, label in cases():
        row = []
        for name in workloads(CLANG_19, threads):
            ours = run("omptlog", name, toolchain, threads)["bytes"]
            row.append(f"{name} {ours / run('floor', name, CLANG_19, threads)['events']:.2f}")
        if available("eztrace", toolchain.is_gcc):
            theirs = run("eztrace", name, toolchain, threads)["bytes"]
            row.append(f"EZTrace's {name} {theirs / ours:.0f}x")
        print(f"{label}: " + ", ".join(row), flush=True)


def limits(rounds):
    tools = ("none", "omptlog")

    def cost(times, measure, key, name, *count):
        samples = interleave(times, measure, tools, key, name, toolchain, threads, *count)
        return added(samples, "omptlog")

    print()
    for toolchain, threads, label in cases():
        share = cost(rounds, one_after_another, "outside", "paced")
        program = [build(HERE / "recorder" / "workloads.c", toolchain), "region", 1]
        start = added(interleave(8 * rounds, whole_runs, tools, program, toolchain.is_gcc),
                      "omptlog")
        memory = [cost(3, one_after_another, "peak_kb", "task", count)[0]
                  for count in (300000, 3000000)]
        print(f"{label}: {100 * share[0]:.2f}% ±{100 * share[1]:.2f} slower at 100,000 events/s; "
              f"start plus exit {1000 * start[0]:.0f} ±{1000 * start[1]:.0f} ms; "
              f"memory {memory[0]:.0f} kB in all, {memory[1]:.0f} kB ten times as long", flush=True)
    program = build(HERE / "recorder" / "api.c", CLANG_14, api=True, openmp=False)
    for tool in tools:
        runs = [figures(execute(*launcher(tool, False)[0], program, cwd=tool).stdout)
                for _ in range(rounds)]
        pair, counter = (statistics.median(one[key] for one in runs) for key in ("pair", "counter"))
        print(f"enter plus leave under {tool}: {pair:.1f} ns, {pair / counter:.1f} counter reads")


def bystander(rounds):
    def wall_ms(env):
        start = time.perf_counter()
        execute("sh", "-c", "for _ in $(seq 100); do /bin/true; done", env=env)
        return (time.perf_counter() - start) * 1000 / 100

    preloaded = {"LD_PRELOAD": execute(OMPTLOG, "run", "printenv", "LD_PRELOAD").stdout.strip()}
    print("\na child without OpenMP takes {:.2f} ±{:.2f} ms longer".format(
        *middle([wall_ms(preloaded) - wall_ms({}) for _ in range(rounds)])))


def reading(rounds):
    print("\nmillion records a second that `omptlog info` decodes (one thread, so one core)")
    for name, count in (("barrier", 15000000), ("task", 10000000), ("sort", 40000000)):
        run("omptlog", name, CLANG_19, 1, count)
        rates = []
        for _ in range(rounds):
            start = time.perf_counter()
            execute(OMPTLOG, "info", "omptlog")
            rates.append(1 / (time.perf_counter() - start))
        millions = info("omptlog")["records"] / 1e6
        print(f"{name}: {millions * statistics.median(rates):.0f} ({millions:.1f} million records)")


def main():
    parts = {part.__name__: part
             for part in (overhead, flushes, size, limits, bystander, reading)}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--program", type=program_command, action="append", default=[])
    parser.add_argument("parts", nargs="*", metavar="PART", choices=[[], *parts])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        for name in arguments.parts or ([] if arguments.program else parts):
            parts[name](max(arguments.rounds, 2))
        for command in arguments.program:
            whole_program(command, max(arguments.rounds, 2))


if __name__ == "__main__":
    main()
