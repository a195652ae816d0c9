"""Drives each of tlogview's controls with real mouse and key events."""

import pathlib
import re

import pytest

import harness
from desktop import Viewer, after, copy, panel_with, point_in
from harness import build, execute
from test_mpi import mpirun
from test_viewer_png import svg_texts

pytest_plugins = ["window_fixtures"]

MS = 1_000_000
CAUSE_LABELS = {"serial": "serial code", "limited": "limited parallelism", "imbalance": "imbalance",
                "lock": "lock wait", "starved": "starved of tasks", "too_fine": "too fine",
                "preempted": "preemption", "blocked": "blocked", "kernel": "kernel time",
                "contention": "contention", "quota": "CPU quota", "binding": "binding",
                "oversubscribed": "oversubscribed", "wait_policy": "wait policy"}


def lanes(state):
    return [row["lane"] for row in state["rows"] if row["lane"]]


def lane_colors(viewer):
    viewer.settle()
    viewer.screenshot("window.png")
    area = "{width}x{height}+{x}+{y}".format(**viewer.state["places"]["lanes"])
    listing = execute("convert", "window.png", "-crop", area, "-format", "%c", "histogram:info:")
    return {color: int(count) for count, color in re.findall(r"(\d+):.*#(\w{6})", listing.stdout)}


def go_to(viewer, site):
    """Selects the first span of a site and zooms to it; returns a point inside it."""
    viewer.search(site)
    viewer.settle(lambda state: "highlight" in state["on"])
    viewer.key("i")
    thread = re.search(r"Thread: (.*)", panel_with(viewer, "Start"))[1]
    start, end = after(viewer, viewer.key, "f")
    viewer.key("Escape", "Escape")
    viewer.settle(lambda state: state["panel"] is None)
    return viewer.spot(thread, (start + end) // 2)


def test_dragging_and_the_classic_buttons(viewer):
    whole = viewer.range
    pixel = whole[1] / viewer.state["places"]["lanes"]["width"]
    dragged = after(viewer, viewer.drag, viewer.spot("thread 1", 200 * MS),
                    viewer.spot("thread 2", 100 * MS))
    assert dragged == pytest.approx((100 * MS, 200 * MS), abs=pixel + 1)
    halved = after(viewer, viewer.press, "zoom-up")
    assert halved == pytest.approx((125 * MS, 175 * MS), abs=2 * pixel)
    assert after(viewer, viewer.press, "zoom-down") == dragged
    assert after(viewer, viewer.press, "zoom-down") == whole

    viewer.press("legend")
    legend = viewer.wait(lambda state: state["legend"])["legend"]
    assert {"parallel", "barrier", "critical", "loop", "chunk", "section", "single"} <= set(legend)
    viewer.press("exit")
    assert viewer.process.wait(harness.TIMEOUT_S) == 0


def test_wheel_zooms_about_the_pointer_and_buttons_pan(viewer):
    whole = viewer.range
    x, y = viewer.spot("thread 1", 100 * MS)
    start, end = after(viewer, viewer.click, x, y, 4)
    assert end - start < whole[1] and abs(viewer.x_of(100 * MS) - x) <= 1
    for button, shift in ((3, -40), (2, 40)):
        x = viewer.x_of(100 * MS)
        after(viewer, viewer.drag, (x, y), (x + shift, y), button)
        assert abs(viewer.x_of(100 * MS) - x - shift) <= 1
    assert after(viewer, viewer.press, "zoom-down") == whole
    after(viewer, viewer.press, "zoom-up")
    assert after(viewer, viewer.press, "whole") == whole


def test_keys_move_the_view(viewer):
    whole = viewer.range
    viewer.move(*viewer.place("lanes"))
    after(viewer, viewer.key, "plus")
    for there, back in (("a", "d"), ("Left", "Right"), ("s", "w")):
        before = viewer.range
        assert after(viewer, viewer.key, there)[0] < before[0]
        assert after(viewer, viewer.key, back) == pytest.approx(before, abs=2)
    assert after(viewer, viewer.key, "Home") == whole
    viewer.key("question")
    viewer.wait(lambda state: "help" in state["on"])
    viewer.key("Escape")
    viewer.wait(lambda state: "help" not in state["on"])
    viewer.key("q")
    assert viewer.process.wait(harness.TIMEOUT_S) == 0


def test_the_overview_bars(viewer):
    end = viewer.range[1]

    def drag(start, stop):
        return after(viewer, viewer.drag, viewer.place("overview", start),
                     viewer.place("overview", stop))

    assert drag(0, 0.25) == pytest.approx((end / 4, end), abs=end / 500)
    assert drag(1, 0.5) == pytest.approx((end / 4, end / 2), abs=end / 500)
    assert drag(0.4, 0.65) == pytest.approx((end / 2, end * 3 / 4), abs=end / 250)


def test_scrolling(screen, traces):
    with Viewer(screen, traces["many"], "--pane", "none") as viewer:
        def scroll(action, *arguments):
            before = viewer.state["scroll"]
            action(*arguments)
            return viewer.settle(lambda state: state["scroll"] != before)["scroll"]

        assert "thread 47" not in lanes(viewer.state)
        bottom = scroll(viewer.drag, viewer.place("thumb"), viewer.place("scrollbar", down=0.99))
        assert lanes(viewer.state)[-1] == "thread 47"
        assert scroll(viewer.click, *viewer.place("names"), 4) < bottom
        assert scroll(viewer.click, *viewer.place("scrollbar", down=0.01)) == 0
        assert scroll(viewer.key, "Down") > 0
        assert scroll(viewer.key, "Up") == 0
        assert scroll(viewer.key, "Next") == bottom
        assert scroll(viewer.key, "Prior") == 0
        with viewer.holding("shift"):
            assert scroll(viewer.click, *viewer.place("lanes"), 5) > 0
        viewer.key("bracketleft", "bracketleft", "bracketleft")
        viewer.wait(lambda state: len(lanes(state)) == 48)
        viewer.key("bracketright", "bracketright", "bracketright")
        viewer.wait(lambda state: len(lanes(state)) < 48)


def test_resizing_and_scale(screen, traces):
    with Viewer(screen, traces["four"], "--size", "1900x1000", env={"GDK_SCALE": 2}) as viewer:
        assert viewer.state["places"]["exit"]["height"] == 52
        viewer.xdotool("windowsize", viewer.window, 1000, 800)
        places = viewer.settle(lambda state: state["places"]["window"]["width"] == 1000)["places"]
        assert places["exit"]["x"] + places["exit"]["width"] <= 1000


def test_tooltip_details_and_focus(viewer):
    line = build("viewer/solver.c", api=True).line("/* residual */")
    spot = go_to(viewer, f"solver.c:{line}")
    tooltip = viewer.move(*spot)["tooltip"]
    assert tooltip.startswith(f"critical\nSite: solver.c:{line}\nFunction: relax\nDuration: ")
    after(viewer, viewer.key, "Home")
    assert "E53935" in lane_colors(viewer)
    after(viewer, viewer.key, "BackSpace")
    viewer.click(*spot)
    details = panel_with(viewer, "Held")
    assert f"{line}: #pragma omp critical" in details and "CPU: " in details

    after(viewer, viewer.key, "Home")
    viewer.press("highlight")
    viewer.wait(lambda state: "highlight" in state["on"])
    colors = lane_colors(viewer)
    assert "313743" in colors and "FDDD2F" in colors and "E53935" not in colors
    viewer.press("only")
    viewer.wait(lambda state: "only" in state["on"])
    only = lane_colors(viewer)
    assert only.get("313743", 0) < colors["313743"] / 100 and "FDDD2F" in only
    viewer.press("details")
    viewer.wait(lambda state: state["panel"] is None)


def test_double_click_fits_a_span(viewer):
    viewer.search("read mesh")
    viewer.key("i")
    panel_with(viewer, "read mesh")
    fitted = after(viewer, viewer.key, "f")
    viewer.key("Escape")
    after(viewer, viewer.key, "Home")
    spot = viewer.spot("thread 0", sum(fitted) // 2, down=0.1)
    assert after(viewer, viewer.click, *spot, 1, 2) == fitted


def test_double_click_works_where_the_first_click_opens_the_panel(viewer):
    viewer.search("step")
    viewer.key("n", "i")
    panel_with(viewer, "Data id: 1")
    start, end = after(viewer, viewer.key, "f")
    panel_x = viewer.state["places"]["panel"]["x"]
    viewer.key("Escape", "Escape")
    after(viewer, viewer.key, "Home")
    x, y = viewer.spot("thread 0", end - (end - start) // 8, down=0.1)
    assert x > panel_x
    assert after(viewer, viewer.click, x, y, 1, 2) == (start, end)


def test_pointing_at_a_line_names_it(viewer):
    line = build("viewer/solver.c", api=True).line("/* rows */")
    _, y = go_to(viewer, f"solver.c:{line}")
    start, end = viewer.range
    tooltip = viewer.move(viewer.x_of(start + (end - start) // 10) - 1, y)["tooltip"]
    assert tooltip.startswith("loop") and "Iterations: 4" in tooltip


def test_search_steps_through_matches(viewer):
    viewer.press("details")
    viewer.press("search")
    viewer.wait(lambda state: "search" in state["on"])
    viewer.xdotool("type", "STEPx\b\r")
    assert "Device: CPU" in panel_with(viewer, "Data id: 0")
    assert viewer.state["message"].startswith("2 matches")
    viewer.key("n")
    panel_with(viewer, "Data id: 1")
    viewer.key("N")
    panel_with(viewer, "Data id: 0")
    viewer.search("Critical")
    assert panel_with(viewer, "Held").startswith("critical")
    assert viewer.state["message"].startswith("8 matches")
    assert "E53935" not in lane_colors(viewer)
    viewer.search("nonesuch")
    viewer.wait(lambda state: state["message"] == "No name, kind or file:line matches 'nonesuch'.")


def test_a_task_leads_to_its_relations(screen, traces):
    with Viewer(screen, traces["tasks"]) as viewer:
        viewer.search(f"wavefront.c:{build('viewer/wavefront.c').line('omp task')}")
        viewer.key("i")
        first = panel_with(viewer, "Created by")
        assert (first.count("Comes after"), first.count("Comes before")) == (0, 2)
        viewer.click(*point_in(viewer.state["hotspots"][1]))
        second = panel_with(viewer, "Comes after")
        assert (second.count("Comes after"), second.count("Comes before")) == (1, 2)


def test_a_wait_in_mpi_leads_to_the_late_rank(screen, scenes):
    with Viewer(screen, scenes / "late-rank") as viewer:
        viewer.search("app.c:40")
        viewer.key("i")
        panel = panel_with(viewer, "Waits for")
        assert panel.startswith("MPI_Allreduce")
        assert re.search(r"Waits for: rank 2,? thread 0 at app.c:40", panel)


def test_a_deadlock_shows_where_threads_were_and_who_holds(screen, traces):
    program = build("viewer/deadlock.c")
    with Viewer(screen, traces["stuck"]) as viewer:
        panel = panel_with(viewer, "Where each thread was")
        assert panel.count(f"waiting for lock at deadlock.c:{program.line('/* second */')}\n") == 2
        assert "Deadlock: thread 0 \u2192 thread 1 \u2192 thread 0" in panel
        viewer.click(*point_in(viewer.state["hotspots"][0]))
        panel = panel_with(viewer, "Held by")
        assert f"Held by: thread 1 at deadlock.c:{program.line('/* first */')}" in panel
        assert "never acquired" in panel and "Unfinished" in panel
        viewer.click(*viewer.place("notices"))
        panel_with(viewer, "ended abruptly")


def test_a_running_process_is_read_again(screen):
    command, env = harness.trace_command(build("viewer/deadlock.c"), "hang")
    with harness.started(*command, env=env) as program:
        program.stdout.readline()
        with Viewer(screen, "trace.tlog") as viewer:
            panel_with(viewer, "is still running")
            program.kill()
            program.wait()
            viewer.key("r")
            assert "still running" not in panel_with(viewer, "ended abruptly")


def test_findings_and_measuring(screen, scenes):
    findings = harness.omptlog_json("report", scenes / "blocked")["findings"]
    with Viewer(screen, scenes / "blocked") as viewer:
        viewer.press("findings")
        panel = panel_with(viewer, "Where the time went")
        lines = re.findall(r"^\d+\. .*solve\.c:(\d+)", panel, re.MULTILINE)
        assert lines == [str(finding["line"]) for finding in findings if finding["line"]]
        causes = re.findall(r"^([\w ]+): gain ", panel, re.MULTILINE)
        assert causes == [CAUSE_LABELS[finding["cause"]] for finding in findings]
        assert len(causes) > 1
        worst = after(viewer, viewer.click, *point_in(viewer.state["hotspots"][3]))
        with viewer.holding("shift"):
            viewer.drag(viewer.place("lanes", 0.25), viewer.place("lanes", 0.75))
            panel = panel_with(viewer, "Measured range")
        assert viewer.range == worst
        shares = re.findall(r"^[a-z ]+: ([\d.]+)%$", panel, re.MULTILINE)
        assert sum(map(float, shares)) == pytest.approx(100, abs=0.5)
    with Viewer(screen, scenes / "blocked", "--finding", 2) as viewer:
        assert viewer.range == worst


def test_the_panel_scrolls_to_a_chosen_finding(screen, scenes):
    last = len(harness.omptlog_json("report", scenes / "blocked")["findings"])
    with Viewer(screen, scenes / "blocked", "--size", "900x260", "--finding", last) as viewer:
        worst = viewer.range
        lowest = viewer.state["hotspots"][-1]
        assert after(viewer, viewer.key, "Home") != worst
        assert after(viewer, viewer.click, *point_in(lowest)) == worst


def test_sorting_by_work(screen, scenes):
    with Viewer(screen, scenes / "imbalance-of-three") as viewer:
        viewer.press("sort-menu")
        viewer.press("sort-work")
        viewer.settle(lambda state: lanes(state) == ["thread 1", "thread 2", "thread 0"])


def test_menus_and_start_up_settings(screen, traces):
    def choose(menu, entry):
        viewer.press(menu)
        viewer.press(entry)
        return viewer.settle(lambda state: entry in state["on"] and menu not in state["on"])

    with Viewer(screen, traces["four"], "--size", "1300x640", "--pane", "none") as viewer:
        viewer.key("c")
        assert "barrier" in choose("color-menu", "color-state")["legend"]
        assert "read mesh" in choose("color-menu", "color-site")["legend"]
        assert choose("color-menu", "color-core")["legend"][0].startswith("CPU")
        assert choose("color-menu", "color-device")["legend"][:2] == ["CPU", "no device"]
        assert choose("color-menu", "color-data")["legend"][:2] == ["id 0", "id 1"]
        assert "6EA8FE" in lane_colors(viewer)
        choose("color-menu", "palette")
        choose("color-menu", "theme")
        assert "B4BAC4" in lane_colors(viewer)
        assert "6EA8FE" not in lane_colors(viewer)
        by_number = lanes(viewer.state)
        assert lanes(choose("sort-menu", "sort-name")) == by_number
        assert lanes(choose("sort-menu", "sort-number")) == by_number
        assert lanes(choose("sort-menu", "sort-name-down")) == by_number[::-1]
        viewer.press("sites")
        state = viewer.settle(lambda state: "sites" in state["on"])
        assert "step" in {row["site"] for row in state["rows"]}
        viewer.press("more-menu")
        viewer.press("save-settings")
        viewer.wait(lambda state: (state["message"] or "").startswith("Saved"))
    with Viewer(screen, traces["four"]) as viewer:
        assert set(viewer.state["on"]) == {"sites", "color-data", "palette", "theme",
                                           "sort-name-down"}
        assert viewer.state["places"]["window"]["width"] == 1300
        viewer.press("threads")
        viewer.wait(lambda state: len(state["rows"]) == 4)


def test_runs_start_at_zero_and_can_be_hidden(screen, traces):
    with Viewer(screen, traces["four"], traces["tasks"]) as viewer:
        assert len(lanes(viewer.state)) == 7
        viewer.click(*point_in(viewer.state["rows"][0]))
        viewer.settle(lambda state: len(lanes(state)) == 3)
        assert viewer.range == pytest.approx((0, harness.info(traces["tasks"])["duration_s"] * 1e9))


def test_ranks_fold_and_a_search_unfolds_them(screen):
    def click_heading(number, left):
        heading = [row for row in viewer.state["rows"] if not row["lane"]][number]
        viewer.click(viewer.place("names")[0], point_in(heading)[1])
        expected = [f"rank {rank} thread {thread}" for rank in left for thread in range(2)]
        viewer.settle(lambda state: lanes(state) == expected)

    mpirun(3, harness.OMPTLOG, "run", "-o", "ranks", build("viewer/solver.c", api=True), 1,
           env={"OMP_NUM_THREADS": 2})
    with Viewer(screen, "ranks") as viewer:
        whole = viewer.range
        click_heading(1, left=[0, 2])
        click_heading(0, left=[2])
        click_heading(1, left=[1, 2])
        click_heading(2, left=[1])
        click_heading(1, left=[])
        assert viewer.range == whole
        viewer.search("read mesh")
        viewer.key("i")
        thread = re.search(r"Thread: (.*)", panel_with(viewer, "Start"))[1]
        assert lanes(viewer.state) == [thread, thread.replace("thread 0", "thread 1")]


def test_a_search_unfolds_its_site(screen, traces):
    def has_lanes(state):
        return any(row["lane"] and row["site"] == "read mesh" for row in state["rows"])

    with Viewer(screen, traces["four"], "--view", "sites", "--pane", "none") as viewer:
        viewer.click(*point_in(next(row for row in viewer.state["rows"]
                                    if row["site"] == "read mesh")))
        viewer.settle(lambda state: not has_lanes(state))
        viewer.search("read mesh")
        viewer.settle(has_lanes)


def test_a_key_saves_pictures_without_overwriting(viewer):
    for name in ("tlogview-1.png", "tlogview-2.png"):
        viewer.key("p")
        viewer.wait(lambda state: state["message"] == f"Saved {name}")
        assert execute("identify", "-format", "%wx%h", name).stdout == "1280x720"
    viewer.key("v")
    viewer.wait(lambda state: state["message"] == "Saved tlogview-1.svg")
    words = svg_texts("tlogview-1.svg")
    assert {"thread 3", "barrier"} <= words and "Zoom up" not in words


def test_a_dropped_file_opens(screen, traces):
    drop = build("viewer/drop.c", harness.CLANG_14, "-lX11", openmp=False)
    pathlib.Path("not a trace").write_text("words\n" * 9)
    with Viewer(screen) as viewer:
        execute(drop, viewer.window, traces["tasks"].as_uri(), env=screen)
        viewer.settle(lambda state: state["title"] == "tasks")
        execute(drop, viewer.window, pathlib.Path("not a trace").resolve().as_uri(), env=screen)
        viewer.wait(lambda state: "not a trace" in (state["message"] or ""))
        assert viewer.state["title"] == "tasks"


def test_copying_and_pasting(viewer):
    tooltip = viewer.move(viewer.place("names")[0], point_in(viewer.state["rows"][2])[1])["tooltip"]
    assert copy(viewer) == tooltip and tooltip.startswith("thread 2\n")
    viewer.press("details")
    details = panel_with(viewer, "Threads: 4")
    assert copy(viewer) == details
    viewer.key("ctrl+o", "ctrl+u", "ctrl+v")
    viewer.wait(lambda state: state["chooser"] and state["chooser"]["path"] == "four")


def test_opening_another_trace(viewer, traces):
    viewer.key("ctrl+o")
    chooser = viewer.wait(lambda state: state["chooser"])["chooser"]
    assert {"tasks.tlog", "many.tlog", "../"} <= set(chooser["names"])
    viewer.xdotool("type", "ta\t")
    viewer.wait(lambda state: state["chooser"]["path"] == str(traces["tasks"]))
    viewer.key("Return")
    viewer.settle(lambda state: state["title"] == "tasks")
    viewer.press("more-menu")
    viewer.press("add")
    chooser = viewer.wait(lambda state: state["chooser"])["chooser"]
    viewer.click(*point_in(chooser["names"]["four.tlog"]))
    viewer.settle(lambda state: state["title"] == "tasks and 1 more")
    viewer.key("ctrl+o", "m", "Down", "Return")
    viewer.settle(lambda state: state["title"] == "many")
    viewer.key("ctrl+o", "x", "Return")
    assert viewer.wait(lambda state: state["message"])["title"] == "many"


def test_a_narrow_window_has_its_buttons_under_more(screen, traces):
    with Viewer(screen, traces["four"], "--size", "400x300") as viewer:
        assert "sort-menu" not in viewer.state["places"]
        for control in ("more-menu", "sort-menu", "sort-name-down"):
            viewer.press(control)
        viewer.settle(lambda state: lanes(state)[0] == "thread 3")


def test_only_changes_are_sent(viewer):
    def pixels():
        viewer.screenshot("window.png")
        return execute("identify", "-format", "%#", "window.png").stdout

    def sent_for_move(*place):
        """In the frame that shows the move, which background work may follow with another."""
        point = viewer.place(*place)
        viewer.move(*point)
        return next(frame["sent_pixels"] for frame in viewer.frames
                    if (frame["pointer_x"], frame["pointer_y"]) == point)

    sent_for_move("lanes", 0.2, 0.3)
    for step in range(1, 6):
        assert 0 < sent_for_move("lanes", 0.2 + step / 20, 0.3) < 150_000
    sent_for_move("overview")
    assert sent_for_move("overview", 0.6) == 0
    patched, seen = pixels(), len(viewer.frames)
    viewer.xdotool("windowunmap", "--sync", viewer.window, "windowmap", "--sync", viewer.window)
    viewer.wait(lambda _: any(frame["sent_pixels"] == 1280 * 720 for frame in viewer.frames[seen:]))
    assert pixels() == patched


def test_serial_code_says_what_ran(viewer):
    line = build("viewer/solver.c", api=True).line("/* mesh */")
    viewer.search("read mesh")
    viewer.key("i")
    panel_with(viewer, "Start")
    start, end = after(viewer, viewer.key, "f")
    viewer.key("Escape")
    viewer.settle(lambda state: "highlight" not in state["on"])
    viewer.click(*viewer.spot("thread 0", (start + end) // 2, down=0.7))
    assert f"solver.c:{line} in main" in panel_with(viewer, "serial code")


def test_folding_all_and_the_critical_path(viewer):
    assert "4DFFB8" not in lane_colors(viewer)
    viewer.key("k")
    viewer.settle(lambda state: "path" in state["on"])
    assert "4DFFB8" in lane_colors(viewer)
    viewer.key("z")
    (summary,) = viewer.settle(lambda state: not lanes(state))["rows"]
    assert "E53935" in lane_colors(viewer)
    assert "4 threads" in viewer.move(*point_in(summary))["tooltip"]
    viewer.click(*point_in(summary))
    viewer.settle(lambda state: len(lanes(state)) == 4)


def test_runs_can_share_the_clock(screen, traces):
    with Viewer(screen, traces["four"], traces["tasks"]) as viewer:
        apart = viewer.range
        for is_joined in (True, False):
            viewer.press("more-menu")
            viewer.press("align")
            viewer.settle(lambda state: ("align" in state["on"]) == is_joined)
            assert (viewer.range[1] > apart[1]) == is_joined
