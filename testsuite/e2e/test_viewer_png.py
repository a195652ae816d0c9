"""tlogview without a display: its pictures and its command line."""

import pathlib
import re
import resource
import signal
from xml.etree import ElementTree

import pytest

import harness
from harness import build, execute, tlogview, trace
from test_classic import save, threads_log

SEVEN = {"parallel": "F2F3F5", "barrier": "E53935", "critical": "FDDD2F", "loop": "12B830",
         "chunk": "00C8DC", "section": "E020D8", "single": "2850F5"}
LANES = "1154x400+112+160"


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture(scope="module")
def solver(tmp_path_factory):
    return trace(build("viewer/solver.c", api=True), 1, cwd=tmp_path_factory.mktemp("png")).trace


def colors(*arguments):
    """In the lanes of the picture that these arguments give."""
    tlogview("--png", "out.png", "--size", "1280x720", *arguments)
    listing = execute("convert", "out.png", "-crop", LANES, "-format", "%c", "histogram:info:")
    return set(re.findall(r"#(\w{6})", listing.stdout))


def size():
    return execute("identify", "-format", "%wx%h", "out.png").stdout


def test_all_seven_colours(toolchain):
    drawn = colors(trace(build("viewer/solver.c", toolchain, api=True), 1).trace)
    assert {kind for kind, color in SEVEN.items() if color in drawn} == set(SEVEN)
    assert size() == "1280x720"


def test_options_change_the_picture(solver):
    assert not colors(solver, "--from", "0", "--to", "20 ms") & set(SEVEN.values())
    assert SEVEN["barrier"] not in colors(solver, "--color", "SITE")
    assert "D55E00" in colors(solver, "--palette", "color-blind")
    pictures = set()
    for options in ((), ("--view", "sites"), ("--sort", "name-down"), ("--finding", 1),
                    ("--fold",), ("--critical-path",), ("--color", "device"), ("--pane", "hot"),
                    ("--pane", "flame"), ()):
        tlogview("--png", "out.png", solver, *options)
        pictures.add(pathlib.Path("out.png").read_bytes())
    assert len(pictures) == 9
    tlogview("--png", "out.png", "--scale", 2, solver)
    assert size().startswith("2560x")


def svg_texts(path):
    return {text.text for text in ElementTree.parse(path).iterfind(".//{*}text")}


def test_a_light_figure_for_a_paper(solver):
    tlogview("--svg", "out.svg", "--theme", "light", solver)
    fills = [element.get("fill", "")[1:].upper() for element in ElementTree.parse("out.svg").iter()]
    assert fills[1] == "FFFFFF" and set(SEVEN.values()) <= set(fills)
    words = svg_texts("out.svg")
    assert {"thread 0", "barrier", "read mesh", "step #0 [CPU]"} <= words and "solver" not in words


def test_names_stay_text_in_a_figure():
    name = "<script>&\uffff"
    for output in ("a.tlog", "b.tlog"):
        trace(build("viewer/busy.c"), 1, output=output, env={"OMPTLOG_NAME": name})
    tlogview("--svg", "out.svg", "a.tlog", "b.tlog")
    assert any(text.startswith("<script>&") for text in svg_texts("out.svg"))


def color_count(area, color):
    listing = execute("convert", "out.png", "-crop", area, "-format", "%c", "histogram:info:")
    return sum(map(int, re.findall(rf"(\d+):.*#{color}", listing.stdout)))


def test_a_picture_is_tall_enough_for_its_charts_and_panel():
    chart, panel_thumb = "6EA8FE", "3C4454"
    tlogview("--png", "out.png", trace(build("viewer/busy.c"), 1, env={"OMP_NUM_THREADS": 1}).trace)
    assert color_count("1154x94+112+40", chart) > 1000
    many = trace(build("viewer/solver.c", api=True), output="many.tlog",
                 env={"OMP_NUM_THREADS": 8, "OMP_WAIT_POLICY": "passive"}).trace
    tlogview("--png", "out.png", "--finding", 1, "--size", "1280x300", many)
    assert color_count("6x4096+1273+40", panel_thumb) > 0
    tlogview("--png", "out.png", "--finding", 1, many)
    assert color_count("6x4096+1273+40", panel_thumb) == 0


def test_without_a_trace_it_takes_the_newest():
    trace(build("viewer/wavefront.c"))
    assert "2F9E8A" in colors()


def test_truncation_and_damage_are_said():
    path = trace(build("viewer/busy.c"), 20, env={"OMPTLOG_MAX_RECORDS": "100k"}).trace
    assert "truncated at 100K records" in tlogview("--png", "out.png", path).stderr
    top = execute("convert", "out.png", "-format", "%[hex:p{2,50}]", "info:").stdout
    assert top == "4A3D14"
    path.write_bytes(path.read_bytes()[:-3000])
    assert path.name in tlogview("--png", "out.png", path).stderr


def test_classic_logs():
    assert set(SEVEN.values()) <= colors(save(threads_log()))


def test_no_display_points_to_png(solver):
    assert "--png" in tlogview(solver, status=1).stderr


def test_no_font(solver):
    pathlib.Path("fonts.conf").write_text("<fontconfig><cachedir>.</cachedir></fontconfig>")
    result = tlogview("--png", "out.png", solver, status=1,
                      env={"FONTCONFIG_FILE": pathlib.Path("fonts.conf").resolve()})
    assert "no usable font" in result.stderr


def test_damaged_settings_give_a_warning_and_the_defaults(solver):
    path = pathlib.Path("config/omptlog/tlogview.ini")
    path.parent.mkdir(parents=True)
    path.write_text("[tlogview]\nsize=640x480\ncolor=\x1b[31m\n")
    warning = tlogview("--png", "out.png", solver).stderr
    assert "tlogview.ini is damaged" in warning and "\x1b" not in warning
    assert size().startswith("1280x")


@pytest.mark.parametrize("arguments, status, words", [
    (["--size", "12"], 2, "'12' is not a size"),
    (["--size", "99999x99999"], 2, "is not a size"),
    (["--view", "pie"], 2, "expected threads, sites"),
    (["--from", "soon"], 2, "'soon' is not a time"),
    (["--from", "2", "--to", "1"], 2, "--to 1 is not later than --from 2"),
    (["--colour", "site"], 2, "Did you mean --color?"),
    (["--from", "1h"], 2, "outside the timeline"),
    (["--finding", "0"], 2, "from 1"),
    (["--finding", "99"], 2, "no finding 99"),
    (["--scale", "nan"], 2, "--scale"),
    (["--nonesuch"], 2, "--nonesuch"),
    (["--png", "trace.tlog"], 2, "not that of a trace"),
    (["--svg", "trace.tlog"], 2, "--svg takes the name"),
    (["--align", "end"], 2, "--align takes start or clock"),
    (["--theme", "sepia"], 2, "expected dark, light"),
    (["--png", "missing/out.png"], 1, "cannot write missing/out.png"),
    (["--png", "/dev/full"], 1, "No space left"),
])
def test_refusals(solver, arguments, status, words):
    assert words in tlogview("--png", "out.png", *arguments, solver, status=status).stderr
    assert not list(pathlib.Path().iterdir())


def test_a_failed_write_keeps_the_earlier_picture(solver):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    tlogview("--png", "out.png", solver)
    before = pathlib.Path("out.png").read_bytes()
    result = tlogview("--png", "out.png", solver, preexec_fn=limit_file_size, status=1)
    assert "cannot write out.png: File too large" in result.stderr
    assert [path.read_bytes() for path in pathlib.Path().iterdir()] == [before]


def test_an_unusable_trace():
    assert "absent.tlog" in tlogview("--png", "out.png", "absent.tlog", status=1).stderr


def test_help_and_version():
    assert "Examples:" in tlogview("--help").stdout
    version = harness.omptlog("--version").stdout.split()[1]
    assert tlogview("--version").stdout == f"tlogview {version}\n"


def test_the_table_of_a_thinned_trace_has_only_what_was_kept():
    path = trace(build("viewer/busy.c"), 60, env={"OMPTLOG_MAX_RECORDS": "100k",
                                                  "OMPTLOG_KEEP": "spread"}).trace
    tlogview("--svg", "out.svg", "--pane", "table", "--critical-path", path)
    assert any("of this range that was kept" in text for text in svg_texts("out.svg"))
