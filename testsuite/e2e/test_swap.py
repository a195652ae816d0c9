"""Programs built for GCC's libgomp run on libomp, or the user is told why not."""

import os
import pathlib
import random
import shutil
import stat
import sys

import pytest

from harness import (CLANG_14, GCC, GCC_ON_19, OMPTLOG, build, count, execute, info, omptlog,
                     started, tlogview, trace)

SWAPPED = "on libomp in place of GCC's libgomp"


def libgomp(name):
    return pathlib.Path(execute("gcc", f"-print-file-name={name}").stdout.strip()).resolve()


def host(*library_flags):
    library = build("swap_library.c", GCC, *library_flags, shared=True)
    return build("swap_host.c", GCC, library.path, openmp=False)


def untraced(*command, status=0):
    result = omptlog("run", "-o", "t.tlog", *command, status=status)
    assert not os.path.exists("t.tlog") and SWAPPED not in result.stderr
    return result


@pytest.mark.parametrize("gcc", [GCC, GCC_ON_19], ids=str)
def test_binding_keeps_every_cpu(gcc):
    program = build("errand.c", gcc)
    env = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", "OMP_NUM_THREADS": None}
    result = trace(program, env=env)
    assert result.stdout == f"{len(os.sched_getaffinity(0))} threads\n"
    assert info(result.trace, gcc)["regions"] == 1


@pytest.mark.parametrize("way", ["linked", "loaded", "script"])
def test_swap_reaches_libraries_and_children(way):
    library = build("swap_library.c", GCC, shared=True)
    pathlib.Path("wrapper").write_text(f'#!/bin/sh\n"{host()}"\n')
    os.chmod("wrapper", 0o755)
    load = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).count_threads(), 'threads')"
    command = {"linked": [host()], "loaded": [sys.executable, "-c", load, library],
               "script": ["./wrapper"]}[way]
    result = omptlog("run", "-o", "t.tlog", *command)
    assert result.stdout == "2 threads\n" and result.stderr.count(SWAPPED) == 1
    assert info("t.tlog", GCC)["regions"] == 1


def test_swap_outlives_run():
    os.mkfifo("go")
    script = '(read -r _ <go; "$0") &'
    with started(OMPTLOG, "run", "-o", "t.tlog", "sh", "-c", script, build("errand.c", GCC)) as run:
        assert run.wait() == 0
        pathlib.Path("go").write_text("\n")
        assert run.communicate()[0] == "2 threads\n"
    assert info("t.tlog")["swapped"]


def test_link_is_never_kept_where_others_can_write(tmp_path):
    shared = tmp_path / "cache" / "omptlog"
    shared.mkdir(parents=True)
    shared.chmod(0o777)
    env = {"XDG_CACHE_HOME": shared.parent, "TMPDIR": tmp_path, "LD_LIBRARY_PATH": "/kept"}
    first, rest = omptlog("run", "printenv", "LD_LIBRARY_PATH", env=env).stdout.split(":")
    private = pathlib.Path(first).parent
    assert (private.parent, rest) == (tmp_path, "/kept\n")
    assert stat.S_IMODE(private.stat().st_mode) == 0o700 and not list(shared.iterdir())

    private.chmod(0o777)
    result = omptlog("run", build("errand.c", GCC), env=env, status=1)
    assert "cannot make a private link" in result.stderr


def test_symbol_that_libomp_lacks_is_named_in_its_library():
    result = untraced(host("-DNEEDS_LIBGOMP"), status=1)
    assert "libswap_library.so needs omp_display_env@OMP_5.1" in result.stderr
    assert result.stdout == ""


def test_no_swap_runs_on_libgomp():
    result = untraced("--no-swap", host("-DNEEDS_LIBGOMP"))
    assert result.stdout == "2 threads\n" and "Leave out --no-swap" in result.stderr


@pytest.mark.parametrize("flags", [("-static",), ("-static", "-s")])
def test_static_runtime(flags):
    result = untraced(build("errand.c", GCC, *flags))
    assert result.stdout == "2 threads\n" and "linked statically" in result.stderr


def test_rpath_that_defeats_the_swap():
    flags = f"-Wl,--disable-new-dtags,-rpath,{libgomp('libgomp.so').parent}"
    assert "--enable-new-dtags" in untraced(build("errand.c", GCC, flags)).stderr
    assert info(trace(build("errand.c", GCC, flags.replace("disable", "enable"))).trace)["swapped"]


def test_bundled_runtime(tmp_path):
    def rename(path, copy):
        copy.write_bytes(path.read_bytes().replace(b"libgomp.so.1\0", b"libg-a1.so.1\0"))
        copy.chmod(0o755)

    rename(libgomp("libgomp.so"), tmp_path / "libg-a1.so.1")
    rename(build("errand.c", GCC, "-Wl,-rpath,$ORIGIN").path, tmp_path / "errand")
    assert "libg-a1.so.1 is a bundled copy" in untraced("./errand").stderr
    os.remove("libg-a1.so.1")
    assert "needs libg-a1.so.1, which the loader" in untraced("./errand", status=127).stderr


def test_libomp_adds_no_remarks():
    program = build("errand.c", GCC)
    assert omptlog("run", "--quiet", program, env={"OMP_NESTED": "true"}).stderr == ""


def test_another_tool():
    assert "OMPT tool of its own" in untraced(build("other_tool.c", CLANG_14)).stderr


def test_no_openmp_call():
    assert "made no OpenMP call" in untraced("--quiet", build("errand.c", GCC), "nothing").stderr
    assert "made no OpenMP call" in untraced(build("errand.c", CLANG_14), "nothing").stderr


@pytest.mark.parametrize("program, status", [("true", 0), ("false", 1)])
def test_program_without_openmp_gets_one_line(program, status):
    assert untraced(program, status=status).stderr == (
        f"omptlog: no trace was written: no OpenMP call was seen in {program} or its children. "
        "Is -fopenmp missing?\n")


def par2(directory):
    (directory / "data").write_bytes(random.Random(1).randbytes(300_000))
    return ["par2", "create", "-q", "-q", "-t2", "-b50", "data"]


def msgmerge(directory):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
    (directory / "old.po").write_text(header + "".join(
        f'msgid "message number {n}"\nmsgstr "Meldung {n}"\n\n' for n in range(200)))
    (directory / "new.pot").write_text(header + "".join(
        f'msgid "the message number {n}"\nmsgstr ""\n\n' for n in range(200)))
    return ["msgmerge", "--quiet", "-o", "merged.po", "old.po", "new.pot"]


def gm(directory):
    (directory / "in.ppm").write_bytes(b"P6 400 300 255\n" + random.Random(1).randbytes(360_000))
    return ["gm", "convert", "in.ppm", "-blur", "0x2", "-resize", "150%", "out.ppm"]


@pytest.mark.parametrize("prepare", [par2, msgmerge, gm])
def test_unmodified_debian_program(prepare, tmp_path):
    plain, traced = tmp_path / "plain", tmp_path / "traced"
    plain.mkdir()
    command = prepare(plain)
    inputs = len(list(plain.iterdir()))
    shutil.copytree(plain, traced)

    expected = execute(*command, cwd=plain)
    result = omptlog("run", "-o", tmp_path / "t.tlog", *command, cwd=traced)
    assert result.stdout == expected.stdout and SWAPPED in result.stderr
    assert len(list(plain.iterdir())) > inputs
    execute("diff", "-r", plain, traced)

    assert count(info("t.tlog"), "parallel") >= 2
    tlogview("--png", "t.png", "t.tlog")
    assert pathlib.Path("t.png").read_bytes().startswith(b"\x89PNG")
