"""What all subcommands share, and `info` and `dump`."""

import json
import os
import pathlib
import re
import shutil
import signal
import time

import pytest

from harness import (BUILD, CLANG_14, GCC, LIBRARY, OMPTLOG, ROOT, SANITIZED, build, counts,
                     execute, info, omptlog, started, subcommands, trace)


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    program = build(ROOT / "examples" / "tour.c")
    return program, trace(program, cwd=tmp_path_factory.mktemp("tour")).trace


def test_help_and_version():
    assert subcommands() == "run report scale summary diff info dump resolve export".split()
    assert re.fullmatch(r"omptlog \d+\.\d+\.\d+\n", omptlog("--version").stdout)
    assert omptlog(status=2).stderr == omptlog("help", "help").stdout == omptlog("-h").stdout
    for command in subcommands():
        text = omptlog(command, "--help").stdout
        assert f"omptlog {command}" in text.split("Examples:")[1]
        assert text == omptlog("help", command).stdout
        assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("arguments, message", [
    (["reprot"], "Did you mean 'report'?"),
    (["sum"], "Did you mean 'summary'?"),
    (["INFO"], "Did you mean 'info'?"),
    (["--verison"], "Did you mean '--version'?"),
    (["/bin/sh"], "omptlog run /bin/sh"),
    (["\x1b[2Jxyzzy"], "'\\x1b[2Jxyzzy' is not a command"),
    (["run"], "run needs"),
    (["info", "a", "b"], "'b' is one too many"),
    (["info", "--jsno"], "Did you mean --json?"),
    (["info", "-json"], "Did you mean --json?"),
    (["info", "--js"], "Did you mean --json?"),
    (["info", "--json=no"], "--json takes no value"),
    (["info", "-x"], "-x is not an option"),
    (["dump", "--from"], "--from needs a value"),
    (["dump", "--from", "soon"], "'soon' is not a time"),
    (["dump", "--from", "2", "--to", "1s"], "not later"),
])
def test_wrong_usage(arguments, message):
    result = omptlog(*arguments, status=2)
    assert message in result.stderr and result.stdout == ""


def test_spellings_of_options(tour):
    path = tour[1]
    outputs = {omptlog("export", *arguments).stdout for arguments in (
        ["--format", "csv", "--output", "-", path], [path, "--format=csv", "--output=-"],
        ["-fcsv", path, "-o-"], ["-f", "csv", "-o", "-", "--", path])}
    assert len(outputs) == 1 and "tour.c" in outputs.pop()


@pytest.mark.parametrize("inherited", [signal.SIG_DFL, signal.SIG_IGN])
def test_closed_pipe_is_quiet(tour, inherited):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed:
        result = omptlog("dump", tour[1], stdout=closed, status=-signal.SIGPIPE,
                         preexec_fn=lambda: signal.signal(signal.SIGPIPE, inherited))
    assert result.stderr == ""


@pytest.mark.parametrize("command", ["info", "dump"])
def test_full_disk_is_reported(tour, command):
    with open("/dev/full", "w") as full:
        assert "No space left" in omptlog(command, tour[1], stdout=full, status=1).stderr


def test_choosing_a_trace(tour):
    assert "no traces" in omptlog("info", status=1).stderr
    shutil.copy(tour[1], "-old.tlog")
    trace(build("errand.c"), output="new.tlog")
    assert "new.tlog" in omptlog("info").stderr and "tour" not in omptlog("info").stdout
    assert "the newest of 2 runs" in omptlog("dump", ".").stderr
    assert len(json.loads(omptlog("info", "--json", ".").stdout)["processes"]) == 2
    assert "tour.c" in omptlog("dump", "--", "-old.tlog").stdout


def test_names_cannot_reach_the_terminal():
    path = trace(build("errand.c"), env={"OMPTLOG_NAME": "a\x1b[2J\x9b\udcff\"\n"}).trace
    assert info(path)["name"] == "a\x1b[2J\x9b\ufffd\"\n"
    for flags in ([], ["--json"]):
        assert not re.search("[\x1b\x9b\udcff]", omptlog("info", *flags, path).stdout)


def test_parameters_keep_every_digit():
    source = pathlib.Path("seed.c").resolve()
    source.write_text('#include <omptlog.h>\n'
                      'int main(void) { omptlog_parameter("seed", 1234567890123); }\n')
    assert info(trace(build(source, api=True)).trace)["parameters"] == {"seed": 1234567890123}


def test_info_of_the_demo(tour):
    program, path = tour
    assert counts(info(path)) == {"parallel": 6, "barrier": 30, "critical": 6, "loop": 6,
                                  "chunk": 36, "section": 6, "single": 6}
    text = omptlog("info", path).stdout
    assert re.search(rf"critical +6 .* tour.c:{program.line('omp critical')} in main\n", text)
    assert "-g" not in text.replace(str(path), "") and "Where each thread" not in text


def test_info_says_that_a_trace_is_truncated(tour):
    path = trace(tour[0], env={"OMPTLOG_MAX_RECORDS": 20}).trace
    text = omptlog("info", path).stdout
    assert "truncated at 20 records per thread" in text and "cover the whole run" in text
    assert "truncated" in omptlog("dump", path).stderr


def test_dump(tour):
    program, path = tour
    lines = omptlog("dump", path).stdout.splitlines()
    times = [float(line.split()[0]) for line in lines]
    assert times == sorted(times)
    chunks = re.findall(rf"begin +chunk tour.c:{program.line('omp for')} in main first=(\d+) "
                        "iterations=1", "\n".join(lines))
    assert sorted(map(int, chunks)) == sorted(list(range(12)) * 3)

    begin, end = [time for time, line in zip(times, lines) if " fork " in line][:2]
    start, stop = (f"{begin + (end - begin) * share:.9f}" for share in (0.25, 0.75))
    part = omptlog("dump", "--from", start, "--to", stop, path).stdout.splitlines()
    assert (part[0].split()[0], part[-1].split()[0]) == (start, stop)
    assert part[0].endswith("[began earlier]") and part[-1].endswith("[open: goes on]")
    assert "after the end" in omptlog("dump", "--from", "1h", path, status=2).stderr


def awaited(path):
    return [[(span["line"], span["held_by"]) for span in thread["open_at_end"]
             if span.get("waiting")] for thread in info(path)["threads"]]


def test_deadlock_shows_while_running_and_after_death(clang):
    program = build("deadlock.c", clang)
    first, second = program.line("first lock"), program.line("second lock")
    with started(program, env={"OMP_TOOL_LIBRARIES": LIBRARY, "OMPTLOG_OUTPUT": "t.tlog"}) as run:
        run.stdout.readline()
        deadline = time.monotonic() + 60
        while awaited("t.tlog") != [[(second, 1)], [(second, 0)]]:
            assert time.monotonic() < deadline
        assert info("t.tlog")["running"] and "still running" in omptlog("info", "t.tlog").stdout
        assert "still writing" in omptlog("resolve", "t.tlog", status=1).stderr

    omptlog("resolve", "t.tlog")
    assert os.listdir() == ["t.tlog"]
    assert re.search(rf"thread 0\n +waiting for lock at deadlock.c:{second} in main, "
                     r"for at least .*\n"
                     rf" +held by thread 1, which took it at deadlock.c:{first} in main\n",
                     omptlog("info", "t.tlog").stdout)
    assert "at an unknown time" in omptlog("report", "t.tlog").stdout
    assert omptlog("dump", "t.tlog").stdout.count("[open: never ended]") == 7


@pytest.mark.skipif(not SANITIZED, reason="testsuite/run makes the sanitized build")
@pytest.mark.parametrize("source", ["symbols.c", "symbols.cpp"])
def test_commands_under_the_sanitizers(source):
    path = trace(build(source, CLANG_14)).trace
    program = SANITIZED / OMPTLOG.relative_to(BUILD)
    for arguments in (["info", "--all"], ["info", "--json"], ["dump", "--all"], ["report", "--all"],
                      ["summary", "--threads"], ["diff", path], ["resolve"],
                      ["report", "--html", "-"], ["diff", "--html", "-", path],
                      ["export", "--format", "csv", "-o", "-"]):
        result = execute(program, *arguments, path, env={"UBSAN_OPTIONS": "halt_on_error=1"})
        assert result.stdout and "Sanitizer" not in result.stderr


@pytest.mark.skipif(not SANITIZED, reason="testsuite/run makes the sanitized build")
def test_run_under_the_sanitizers():
    # Beside the plain recorder, since a sanitized one cannot enter an ordinary program.
    os.makedirs("src/cli")
    os.symlink(LIBRARY.parent, "ompt")
    program = shutil.copy(SANITIZED / OMPTLOG.relative_to(BUILD), "src/cli")
    for built in (build("symbols.c", GCC), build("symbols.f90", GCC)):
        result = execute(program, "run", "-o", "t.tlog", built,
                         env={"UBSAN_OPTIONS": "halt_on_error=1"})
        assert "Next: tlogview" in result.stderr and "Sanitizer" not in result.stderr
