"""The manual, the man pages and completion agree with the programs' --help."""

import os
import pathlib
import re

import pytest

from harness import OMPTLOG, ROOT, TLOGVIEW, execute, subcommands

PATH = {"PATH": f"{OMPTLOG.parent}:{TLOGVIEW.parent}:{os.environ['PATH']}"}
COMMANDS = ["tlogview", *(f"omptlog {name}" for name in subcommands())]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
OPTION = r"--[a-z][a-z0-9-]*"
COMPLETE = """
source /usr/share/bash-completion/bash_completion
COMP_LINE=$1 COMP_POINT=${#1}
read -ra COMP_WORDS <<<"$1"
[[ $1 == *' ' ]] && COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
source "$2"
"_${COMP_WORDS[0]}" "${COMP_WORDS[0]}"
echo "${COMPREPLY[@]}"
"""


def options(command):
    """{option: its value as --help shows it, or ""}"""
    text = execute(*command.split(), "--help", env=PATH).stdout
    found = dict(re.findall(rf"^  (?:-., )?({OPTION}) ?(\S*)", text, re.MULTILINE))
    assert "--help" in found
    return found


def complete(typed):
    return execute("bash", "-c", COMPLETE, "-", typed, ROOT / "data" / "completion.bash",
                   env=PATH).stdout.split()


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_page_has_the_same_options(command):
    page = (ROOT / "data" / "man" / f"{command.replace(' ', '-')}.1").read_text()
    headings = " ".join(re.findall(r"^\.TP\n(.*)", page.replace("\\-", "-"), re.MULTILINE))
    assert {"--help", *re.findall(OPTION, headings)} == set(options(command))
    for value in options(command).values():
        assert "|" not in value or value.replace("|", " | ") in headings


@pytest.mark.parametrize("command", COMMANDS)
def test_completion_offers_every_option_and_choice(command):
    assert complete(f"{command} --") == list(options(command))
    for option, value in options(command).items():
        assert "|" not in value or complete(f"{command} {option} ") == value.split("|")


@pytest.mark.parametrize("typed, offered", [
    ("omptlog r", "run report resolve"),
    ("omptlog run --max", "--max-records --max-size"),
    ("omptlog run --keep ", "spread first last"),
    ("omptlog run --name ", ""),
    ("omptlog run -o out --stacks ./a", "./app"),
    ("omptlog run -- tlogvie", "tlogview"),
    ("omptlog info --json a", "app.tlog"),
    ("omptlog report --ht", "--html"),
    ("omptlog export --format s", "sqlite"),
    ("tlogview --vi", "--view"),
    ("tlogview --view t", "threads"),
])
def test_completion(typed, offered):
    pathlib.Path("app.tlog").touch()
    pathlib.Path("app").touch(mode=0o755)
    assert complete(typed) == offered.split()


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_every_option_and_uses_no_other(command):
    manual = "".join(page.read_text() for page in PAGES)
    known = set(options(command))
    assert known - set(re.findall(OPTION, manual)) <= {"--help", "--version", "--output"}
    # What follows "./" belongs to the traced program.
    uses = re.findall(rf"{command} ((?:(?!\./)[^`|\n])*)", manual)
    assert uses and set(re.findall(OPTION, " ".join(uses))) <= known


def test_every_variable_of_the_manual_is_in_a_man_page():
    man_pages = "".join(page.read_text() for page in (ROOT / "data" / "man").iterdir())
    variables = re.findall(r"^\| `(OMP\w+)`", (ROOT / "docs" / "recording.md").read_text(), re.M)
    assert len(variables) >= 10 and [name for name in variables if name not in man_pages] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_to_sections_hold():
    links = [(page.parent / (target or page.name), anchor) for page in PAGES
             for target, anchor in re.findall(r"\]\(([^:#)]*)#([^)]+)\)", page.read_text())]
    assert len(links) > 50
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().split("## Manual")[1]
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in table] == []
