"""A private X display, and tlogview on it driven by real mouse and key events.

With TLOGVIEW_PRINT_STATE set, the viewer prints a line of JSON for each frame. Every wait here is
for a frame that shows something, never for a length of time.
"""

import contextlib
import json
import os
import subprocess
import threading
import time

import harness

WAIT_S = 60


@contextlib.contextmanager
def display(size="1920x1080"):
    """Yields the variables that lead a program to the display."""
    ready, announce = os.pipe()
    command = ["Xvfb", "-displayfd", str(announce), "-screen", "0", f"{size}x24", "-dpi", "96",
               "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[announce], stderr=subprocess.DEVNULL) as server:
        os.close(announce)
        try:
            with open(ready) as pipe:
                yield {"DISPLAY": f":{int(pipe.readline())}", "GDK_SCALE": None}
        finally:
            server.terminate()


def point_in(rect, across=0.5, down=0.5):
    return rect["x"] + int(rect["width"] * across), rect["y"] + int(rect["height"] * down)


class Viewer:
    def __init__(self, screen, *arguments, env=None, program=harness.TLOGVIEW):
        self.screen = screen
        self.frames = []
        self.changed = threading.Condition()
        self.xdotool("mousemove", 0, 0)
        self.started = time.monotonic()
        variables = {"TLOGVIEW_PRINT_STATE": 1, "XDG_CONFIG_HOME": os.path.abspath("config"),
                     **screen, **(env or {})}
        self.process = subprocess.Popen(harness.words([program, *arguments]), encoding="utf-8",
                                        env=harness.environment(**variables),
                                        stdout=subprocess.PIPE)
        self.reader = threading.Thread(target=self._read)
        self.reader.start()

    def _read(self):
        for line in self.process.stdout:
            if not line.endswith("\n"):  # killed while printing
                return
            frame = {"seen": time.monotonic(), **json.loads(line)}
            with self.changed:
                self.frames.append(frame)
                self.changed.notify_all()

    def __enter__(self):
        try:
            self.wait(lambda state: state["settled"] or state["message"])
            (self.window,) = self.xdotool("search", "--class", "tlogview").split()
            self.xdotool("windowfocus", "--sync", self.window)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.reader.join()
        self.process.wait()
        self.process.stdout.close()

    @property
    def state(self):
        return self.frames[-1]

    @property
    def range(self):
        return self.state["from_ns"], self.state["to_ns"]

    def wait(self, condition):
        with self.changed:
            met = self.changed.wait_for(lambda: self.frames and condition(self.state), WAIT_S)
            assert met, f"no frame came that showed it; the last was {self.frames[-1:]}"
            return self.state

    def settle(self, condition=lambda state: True):
        return self.wait(lambda state: state["settled"] and condition(state))

    def xdotool(self, *arguments):
        return harness.execute("xdotool", *arguments, env=self.screen).stdout

    def move(self, x, y):
        self.xdotool("mousemove", "--window", self.window, x, y)
        return self.wait(lambda state: (state["pointer_x"], state["pointer_y"]) == (x, y))

    def click(self, x, y, button=1, repeat=1):
        self.move(x, y)
        self.xdotool("click", "--repeat", repeat, "--delay", 1, button)

    def press(self, control):
        """Clicks a button or menu entry, once it is there."""
        self.wait(lambda state: control in state["places"])
        self.click(*self.place(control))

    def drag(self, start, end, button=1):
        self.move(*start)
        self.xdotool("mousedown", button)
        self.move(*end)
        self.xdotool("mouseup", button)

    @contextlib.contextmanager
    def holding(self, key):
        self.xdotool("keydown", key)
        try:
            yield
        finally:
            self.xdotool("keyup", key)

    def key(self, *keys):
        self.xdotool("key", *keys)

    def search(self, text):
        self.xdotool("type", f"/{text}\r")

    def place(self, name, across=0.5, down=0.5):
        return point_in(self.state["places"][name], across, down)

    def pane_spot(self, name, index=0):
        """Something to click in the lower pane, once it is there."""
        def named(state):
            return [spot for spot in state["pane"]["spots"] if name in spot["name"]]

        return point_in(named(self.settle(named))[index])

    def pane_rows(self):
        return [line.split("\t") for line in self.settle()["pane"]["table"].splitlines()[1:]]

    def x_of(self, time_ns):
        lanes, (start, end) = self.state["places"]["lanes"], self.range
        return lanes["x"] + int((time_ns - start) / (end - start) * lanes["width"])

    def spot(self, lane, time_ns, down=0.6):
        row = next(row for row in self.state["rows"] if row["lane"] == lane)
        return self.x_of(time_ns), point_in(row, down=down)[1]

    def screenshot(self, path):
        harness.execute("import", "-silent", "-window", self.window, "-strip", f"PNG24:{path}",
                        env=self.screen)


def panel_with(viewer, words):
    return viewer.settle(lambda state: words in (state["panel"] or ""))["panel"]


def after(viewer, action, *arguments):
    """The range once the action has changed it."""
    before = viewer.range
    action(*arguments)
    viewer.settle(lambda state: viewer.range != before)
    return viewer.range


def copy(viewer):
    viewer.key("ctrl+c")
    viewer.wait(lambda state: (state["message"] or "").startswith("Copied"))
    return harness.execute("xclip", "-o", "-selection", "clipboard", env=viewer.screen).stdout
