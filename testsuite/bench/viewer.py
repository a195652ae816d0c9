#!/usr/bin/python3
"""Measures tlogview on two recorded traces of 100 million records: of 16 lanes, and of 1,024.

The window is 1920x1080 under Xvfb and gets real mouse and key events. A frame's time runs from
the end of waiting for events until the X server has its pixels.

    testsuite/bench/viewer.py [DIRECTORY]      where to keep the traces between runs
"""

import pathlib
import re
import sys
import tempfile
import time
from statistics import median

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))

from desktop import Viewer, display  # noqa: E402
from harness import build, info, trace  # noqa: E402

RECORDS = 100_000_000
TRIAL_ROUNDS = 1
IDLE_S = 2
ZOOM_STEPS = 30


def record(path, threads):
    def run(rounds, output):
        return trace(build("viewer/busy.c"), rounds, output=output, through_run=True, timeout=300,
                     env={"OMP_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive",
                          "OMPTLOG_MAX_RECORDS": 0, "OMPTLOG_MAX_SIZE": 0, "OMPTLOG_QUIET": 1})

    if not path.exists():
        trial = run(TRIAL_ROUNDS, path.with_name("trial.tlog")).trace
        run(int(1.02 * RECORDS * TRIAL_ROUNDS / info(trial)["records"]) + 1, path)
    return path


def status_number(viewer, name):
    text = pathlib.Path(f"/proc/{viewer.process.pid}/status").read_text()
    return int(re.search(rf"{name}:\s*(\d+)", text)[1])


def cpu_ns(viewer):
    clock = ~viewer.process.pid << 3 | 2  # what clock_getcpuclockid gives on Linux
    return time.clock_gettime_ns(clock)


def seconds_until_exact(viewer, key):
    before = viewer.range, viewer.state["scroll"]
    first = len(viewer.frames)
    viewer.key(key)
    viewer.wait(lambda state: state["exact"] and (viewer.range, state["scroll"]) != before)
    frames = viewer.frames[first:]
    return frames[-1]["seen"] - frames[0]["seen"] + frames[0]["frame_ms"] / 1000


def step_by_step(viewer):
    """Every zoom from the whole run down, with a pan at each; then back."""
    viewer.move(*viewer.place("overview", 0.6))
    waits = [seconds_until_exact(viewer, key) for _ in range(ZOOM_STEPS) for key in "wa"]
    return max(waits + [seconds_until_exact(viewer, "Home")])


def at_full_speed(viewer):
    """Wheel and drag at 60 events a second, without waiting for the picture."""
    x, y = viewer.place("lanes", 0.6)
    viewer.move(x, y)
    for button in (4, 4, 4, 4, 5, 5, 5):
        viewer.xdotool("click", "--repeat", 8, "--delay", 16, button)
        path = [(x - 12 * step, y - 3 * step) for step in range(1, 50)] + [(x, y)]
        moves = [word for spot in path
                 for word in ("mousemove", "--window", viewer.window, *spot, "sleep", 0.016)]
        viewer.xdotool("mousedown", 3, *moves, "mouseup", 3)
    viewer.settle()


def measure(screen, path):
    with Viewer(screen, "--size", "1920x1080", path) as viewer:
        opening = list(viewer.frames)
        opening_cpu_s = cpu_ns(viewer) / 1e9
        slowest_s = step_by_step(viewer)
        at_full_speed(viewer)
        frames_ms = sorted(frame["frame_ms"] for frame in viewer.frames[len(opening):])
        time.sleep(IDLE_S)  # stand-ins are still drawn after the picture is exact
        before_ns = cpu_ns(viewer)
        time.sleep(IDLE_S)
        idle_percent = (cpu_ns(viewer) - before_ns) / IDLE_S / 1e7
        exact = next(frame for frame in opening if frame["exact"])
        progress = sum(frame["busy"] is not None for frame in opening)

        print(f"{path.stem}: {exact['records']:,} records, {path.stat().st_size / 1e6:.0f} MB")
        for what, value, target in (
                ("first frame", f"{opening[0]['seen'] - viewer.started:.2f} s", "0.3 s"),
                ("frames with a progress bar", f"{progress}", "some"),
                ("whole picture", f"{exact['seen'] - viewer.started:.2f} s", "3 s"),
                ("CPU time until then", f"{opening_cpu_s:.2f} s", ""),
                ("peak memory", f"{status_number(viewer, 'VmHWM') * 1024 / 1e6:.0f} MB", "300 MB"),
                (f"median of {len(frames_ms)} frames", f"{median(frames_ms):.1f} ms", ""),
                ("99th percentile", f"{frames_ms[len(frames_ms) * 99 // 100]:.1f} ms", "16 ms"),
                ("longest until exact", f"{slowest_s:.2f} s", "1 s"),
                ("CPU when idle", f"{idle_percent:.2f}%", "none")):
            print(f"  {what:28}{value:>9}" + f"   target: {target}" * bool(target))


def main():
    with tempfile.TemporaryDirectory() as scratch, display() as screen:
        directory = pathlib.Path(sys.argv[1] if len(sys.argv) > 1 else scratch).resolve()
        for lanes in (16, 1024):
            measure(screen, record(directory / f"{lanes} lanes.tlog", lanes))


main()
