"""The pages of --html in Chromium, with a real pointer and keyboard."""

import pathlib
import re

import pytest
from selenium.webdriver import Keys

from browser import chromium
from harness import GCC, PROGRAMS, build, execute, omptlog, omptlog_json
from test_html import scenes  # noqa: F401

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;</script><!--"
PIXEL = """
const canvas = document.querySelector("canvas");
const copy = new OffscreenCanvas(1, 1).getContext("2d");
copy.drawImage(canvas, -Math.round(canvas.width * arguments[0]),
               -Math.round(canvas.height * arguments[1]));
return [...copy.getImageData(0, 0, 1, 1).data].slice(0, 3);
"""
WORK, BARRIER = [0x9a, 0xd0, 0xa0], [0xe5, 0x39, 0x35]


@pytest.fixture(scope="module")
def shared_browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(shared_browser):
    """Errors of the script, and whatever the page tries to fetch, are complaints."""
    yield shared_browser
    assert shared_browser.complaints() == []


@pytest.fixture
def show(browser, scenes):  # noqa: F811
    def show(command, *names, **options):
        omptlog(command, "--html", "page.html", *(scenes / name for name in names))
        browser.open("page.html", **options)
    return show


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    """A real run, whose name, file, argument and source are markup."""
    directory = tmp_path_factory.mktemp("sampled")
    source = directory / "<b>&lt;.c"
    source.write_text((PROGRAMS / "sampling/lines.c").read_text()
                      .replace("/* in the region */", f"/* {MARKUP} */")
                      .replace("argc == 1", "argc == 3"))
    program = build(source, GCC, f"-I{PROGRAMS}/sampling")
    omptlog("run", "--quiet", "--name", MARKUP, "-o", directory / "t.tlog", program, MARKUP,
            "--password=hunter2", env={"OMP_WAIT_POLICY": "passive"})
    omptlog("report", "--html", directory / "page.html", directory / "t.tlog")
    return directory / "page.html"


def view(browser):
    """The ends of the timeline's view, in seconds."""
    ends = re.findall(r"([\d.]+) (ms|s)\b", browser.find(".tools output").text)
    return pytest.approx([float(number) / (1000 if unit == "ms" else 1) for number, unit in ends],
                         abs=0.012)


def point(browser, x, y, actions=None):
    """Moves to a place in the timeline, given as fractions of its size."""
    plot = browser.find(".plot")
    browser.run("arguments[0].scrollIntoView({block: 'center'})", plot)
    return (actions or browser.actions()).move_to_element_with_offset(
        plot, round((x - 0.5) * plot.size["width"]), round((y - 0.5) * plot.size["height"]))


def test_the_timeline_shows_what_threads_did(browser, show):
    show("report", "imbalance")
    assert browser.texts(".timeline .legend li") == ["work 67.6%", "at a barrier 32.4%"]
    # Thread 0 waits from 100 to 300 ms, and thread 1 from 1.5 to 1.65 s.
    assert [browser.run(PIXEL, at / 2.04, row) for at in (0.2, 1.6) for row in (0.3, 0.8)] == [
        BARRIER, WORK, WORK, BARRIER]
    point(browser, 1.6 / 2.04, 0.8).perform()
    assert re.fullmatch(r"thread 1 at 1\.\d+ s: at a barrier 100%; most at solve.c:60 in solve",
                        browser.find(".timeline .readout").text)


def test_zooming_the_timeline(browser, show):
    show("report", "imbalance")
    assert not browser.find(".tools button", "Zoom out").is_enabled()
    for button, expected in [("Zoom in", [0.68, 1.36]), ("→", [1.02, 1.7]), ("←", [0.68, 1.36]),
                             ("Zoom out", [0, 2.04]), ("Zoom in", [0.68, 1.36]),
                             ("All", [0, 2.04])]:
        browser.click(".tools button", button)
        assert view(browser) == expected
    point(browser, 1.52 / 2.04, 0.5, point(browser, 1.63 / 2.04, 0.5).click_and_hold()
          ).release().perform()
    assert view(browser) == [1.52, 1.63]
    assert browser.texts(".timeline .legend li") == ["work 50.0%", "at a barrier 50.0%"]
    for key, expected in [(Keys.HOME, [0, 2.04]), ("+", [0.68, 1.36]), (Keys.LEFT, [0.34, 1.02]),
                          (Keys.RIGHT, [0.68, 1.36]), ("-", [0, 2.04])]:
        browser.actions().send_keys(key).perform()
        assert view(browser) == expected
    box = browser.run("return document.querySelector('.plot').getBoundingClientRect().toJSON()")
    browser.command("Input.dispatchMouseEvent", type="mouseWheel", x=box["x"] + box["width"] / 2,
                    y=box["y"] + 9, deltaX=0, deltaY=-120, modifiers=2)
    assert view(browser) == [0.51, 1.53]


def test_a_finding_leads_to_its_worst_case_and_its_site(browser, show):
    show("report", "imbalance")
    browser.click("#finding-1 button", "Worst case")
    assert view(browser) == [0, 0.9] and browser.find(".band")
    browser.click(".tools button", "All")
    browser.click(".marks button", "2")
    assert view(browser) == [0.01, 0.88]
    browser.click("#finding-2 button", "More on this site")
    assert browser.find("dialog p").text == "solve.c:20 for in solve, run once"
    browser.click("dialog button", "Close")
    browser.click("#sites button", "solve.c:60")
    browser.click("dialog button", "Show")
    assert browser.texts("dialog") == [] and view(browser) == [1.15, 1.9]


def test_sorting(browser, show):
    show("report", "imbalance")
    browser.click("#threads th", "work")
    assert browser.texts("#threads td:nth-child(2)")[:2] == ["1.84 s", "920 ms"]
    browser.click("#threads th", "work")
    assert browser.texts("#threads td:nth-child(2)")[:2] == ["920 ms", "1.84 s"]
    for _ in range(2):
        browser.click("#sites th", "site")
    assert browser.texts("#sites td button")[0] == "solve.c:80 sections"


def test_the_late_rank(browser, show):
    show("report", "late-rank")
    assert "waiting for a rank 25.0%" in browser.texts(".timeline .legend li")
    browser.click("nav a", "Ranks")
    browser.click("#ranks th", "work")
    assert [row.split() for row in browser.texts("#ranks tbody")[:2]] == [
        ["rank", "2", "100.0%", "0.0%"], ["rank", "0", "33.3%", "66.6%"]]


def test_a_long_table_unfolds(browser):
    omptlog("run", "--quiet", "-o", "t.tlog", build("two_loops.c"), 1, 1,
            env={"OMP_NUM_THREADS": 70, "OMP_WAIT_POLICY": "passive"})
    omptlog("report", "--html", "page.html", "t.tlog")
    browser.open("page.html")
    rows = "#threads .table:first-of-type tbody"
    assert len(browser.texts(rows)) == 16
    browser.click("#threads button", "Show all 70 rows")
    assert len(browser.texts(rows)) == 70
    assert browser.texts(".rows li")[:1] == ["thread 0 +1"] and len(browser.all(".rows li")) == 35


def test_the_flame_graph(browser, sampled):
    browser.open(sampled)
    whole = browser.find(".flame button", "all").size["width"]
    assert browser.find(".flame button", "solve").size["width"] < 0.9 * whole
    browser.click(".flame button", "solve")
    assert browser.find(".flame button", "solve").size["width"] == whole
    assert "prepare" not in browser.texts(".flame button")
    browser.actions().move_to_element(browser.find(".flame button", "inner")).perform()
    assert re.fullmatch(r"inner: [\d.]+ m?s, [\d.]+%", browser.find("#flame .readout").text)
    browser.click(".flame button", "main")
    assert {"prepare", "strtod"} <= set(browser.texts(".flame button"))


def test_hot_lines_unfold_to_their_source(browser, sampled):
    browser.open(sampled)
    assert browser.texts("#hot .source") == []
    browser.click("#hot summary", "in inner")
    assert "BURN(seconds); /* inlined */" in browser.find("#hot .marked").text


def test_names_and_source_stay_text(browser, sampled):
    browser.open(sampled)
    assert browser.find("h1").text == MARKUP and browser.driver.title.startswith(MARKUP)
    assert browser.find(".origin code").text.endswith(f"{MARKUP} --password=***")
    browser.click("#sites button", "<b>&lt;.c:28 parallel")
    assert MARKUP in browser.find("dialog .source").text
    browser.actions().send_keys(Keys.ESCAPE).perform()
    point(browser, 0.8, 0.8).perform()
    assert "most at <b>&lt;.c:28" in browser.find(".timeline .readout").text
    assert browser.all("[src], link, [href]:not([href^='#'])") == []
    assert len(browser.all("script")) == 1


def test_themes_and_paper(browser, sampled):
    def brightness(of):
        color = browser.run(f"return getComputedStyle(document.body).{of}")
        return int(re.search(r"\d+", color)[0])

    browser.open(sampled)
    assert brightness("color") < 50 and brightness("backgroundColor") > 200
    browser.open(sampled, theme="dark")
    assert brightness("color") > 200 and brightness("backgroundColor") < 50
    browser.save("page.pdf", "Page.printToPDF")
    text = execute("pdftotext", "page.pdf", "-").stdout
    assert all(words in text for words in ("Flame graph", "strtod(", "#pragma omp parallel"))
    assert "Zoom in" not in text
    execute("pdftoppm", "-r", 20, "-gray", "-singlefile", "page.pdf", "paper")
    pixels = pathlib.Path("paper.pgm").read_bytes()
    assert sum(pixels) > 220 * len(pixels)


def test_a_phone(browser, show, sampled):
    def overflow():
        return browser.run("return document.documentElement.scrollWidth") - 360

    browser.open(sampled, width=360)
    assert overflow() == 0 and browser.find(".plot").size["width"] > 240
    show("diff", "one-thread", "hostile-names", width=360)
    assert overflow() == 0
    show("scale", "series-ranks", width=360)
    assert overflow() == 0


def test_without_scripts(browser, sampled):
    browser.open(sampled, scripts=False)
    assert browser.find(".finding .source") and browser.find(".flame button", "solve")
    assert not browser.all(".timeline")[0].is_displayed()


def test_diff(browser, show):
    show("diff", "imbalance", "lock")
    assert browser.find("#verdict").text == "undecided: NEW takes 83.3% less time than OLD."
    old, new = ([part.size["width"] for part in browser.all(f"#classes .side:nth-of-type({n}) i")]
                for n in (1, 2))
    assert sum(new) / sum(old) == pytest.approx(340 / 2040, abs=0.01)
    assert browser.texts(".change")[0].split() == ["solve.c:60", "for", "-250", "ms"]
    for _ in range(2):
        browser.click("#sites th", "change")
    assert browser.texts("#sites td:nth-child(4)")[:2] == ["-250 ms", "-246 ms"]
    browser.click("#sites button", "solve.c:10")
    assert "lock wait" in browser.find("dialog").text
    browser.command("Input.dispatchMouseEvent", type="mousePressed", x=5, y=5, button="left",
                    clickCount=1)
    browser.command("Input.dispatchMouseEvent", type="mouseReleased", x=5, y=5, button="left",
                    clickCount=1)
    assert browser.texts("dialog") == []


def test_scale(browser, show, scenes):  # noqa: F811
    show("scale", "series-amdahl")
    runs = omptlog_json("scale", scenes / "series-amdahl")["runs"]
    zero = browser.find("figure text", "0x").rect
    heights = [zero["y"] + zero["height"] / 2 - (dot.rect["y"] + dot.rect["height"] / 2)
               for dot in browser.all("figure:first-child circle")]
    assert [height / heights[0] for height in heights] == pytest.approx(
        [run["speedup"] for run in runs], rel=0.03)
    assert len(browser.all(".step")) == len(runs) and "serial code" in browser.find(".finding").text
