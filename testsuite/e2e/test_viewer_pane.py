"""Drives tlogview's lower pane with real mouse and key events."""

import harness
from desktop import Viewer, after, copy, panel_with, point_in
from harness import build

pytest_plugins = ["window_fixtures"]


def pane_with(viewer, key, words):
    return viewer.settle(lambda state: words in (state["pane"][key] or ""))["pane"]


def test_the_table_sorts_and_leads_to_the_longest(viewer):
    assert viewer.state["pane"]["caption"] == "the whole run"
    for is_falling in (True, False):
        before = viewer.state["pane"]["table"]
        viewer.click(*viewer.pane_spot("count"))
        viewer.settle(lambda state: state["pane"]["table"] != before)
        counts = [int(row[1]) for row in viewer.pane_rows()]
        assert counts == sorted(counts, reverse=is_falling) and counts[0] != counts[-1]
    assert copy(viewer) == viewer.state["pane"]["table"]
    longest = next(row[4] for row in viewer.pane_rows() if row[0] == "step")
    viewer.click(*viewer.pane_spot("step"))
    viewer.press("details")
    panel_with(viewer, "Threads")  # which moves the next button
    viewer.press("longest")
    assert f"Duration: {longest}" in panel_with(viewer, "Data id")
    fitted = viewer.range
    assert pane_with(viewer, "caption", " from ")
    after(viewer, viewer.key, "Home")
    pane_with(viewer, "caption", "the whole run")
    assert "Click to go" in viewer.move(*viewer.pane_spot("bar", -1))["tooltip"]
    assert after(viewer, viewer.click, *viewer.pane_spot("bar", -1)) == fitted
    after(viewer, viewer.key, "Home")
    pane_with(viewer, "caption", "the whole run")
    assert after(viewer, viewer.click, *viewer.pane_spot("step"), 1, 2) == fitted


def test_hot_lines_flame_and_source(viewer):
    line = build("viewer/solver.c", api=True).line("/* cells */")
    viewer.press("pane-hot")
    pane_with(viewer, "table", f"solver.c:{line} in ")
    share = next(row[0] for row in viewer.pane_rows() if f"solver.c:{line} " in row[-1])
    viewer.click(*viewer.pane_spot(f"solver.c:{line} "))
    pane_with(viewer, "table", "/* cells */")
    assert viewer.pane_rows()[line - 1][::2] == [share, str(line)]

    for action, arguments in ((viewer.click, (*viewer.place("pane"), 5)), (viewer.key, ("Next",)),
                              (viewer.click, viewer.place("pane-scrollbar", down=0.01))):
        before = viewer.state["pane"]["scroll"]
        action(*arguments)
        viewer.settle(lambda state: state["pane"]["scroll"] != before)

    viewer.press("pane-flame")
    assert "Samples: " in viewer.move(*viewer.pane_spot("assemble"))["tooltip"]
    viewer.click(*viewer.pane_spot("assemble"))
    viewer.settle(lambda state: "relax" not in [spot["name"] for spot in state["pane"]["spots"]])
    viewer.click(*viewer.pane_spot(f"solver.c:{line}"))
    viewer.settle(lambda state: "pane-source" in state["on"])

    viewer.key("4")
    viewer.search("critical")
    pane_with(viewer, "note", "which is highlighted")
    assert all(f"solver.c:{line} " not in row[-1] for row in viewer.pane_rows())


def test_the_pane_is_dragged_closed_and_scrolled_sideways(screen, traces):
    with Viewer(screen, traces["four"], "--size", "600x720") as viewer:
        height = viewer.state["places"]["pane"]["height"]
        x, y = viewer.place("tabs", 0.99)
        viewer.drag((x, y), (x, y - 60))
        viewer.settle(lambda state: abs(state["places"]["pane"]["height"] - height - 60) <= 2)
        with viewer.holding("shift"):
            viewer.click(*viewer.place("pane"), 5)
        viewer.settle(lambda state: state["pane"]["sideways"] > 0)
        viewer.press("pane-sites")
        viewer.settle(lambda state: state["places"]["pane"]["height"] == 0)


def test_the_panels_source_leads_to_the_pane(viewer):
    viewer.search("critical")
    viewer.key("i")
    panel_with(viewer, "Source")
    viewer.click(*point_in(viewer.state["hotspots"][3]))
    assert pane_with(viewer, "table", "/* residual */")["scroll"] > 0


def test_two_traces_are_compared_as_diff_does(screen, scenes):
    sides = scenes / "imbalance", scenes / "healthy"
    printed = " ".join(harness.omptlog("diff", "--all", *sides).stdout.split())
    with Viewer(screen, *sides, "--align", "start") as viewer:
        viewer.press("pane-diff")
        assert pane_with(viewer, "note", "NEW takes")["note"][:40] in printed
        rows = viewer.pane_rows()
        assert rows and all(" ".join(" ".join(row).split()) in printed for row in rows)
        viewer.press("pane-runs")
        pane_with(viewer, "plot", "duration against threads")
