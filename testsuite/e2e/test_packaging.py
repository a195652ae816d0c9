"""Installing without root: the tarball, the conda recipe, and the manual's build from source.

Each builds omptlog anew with conda-forge's tools, which takes minutes: only .ci/run asks for them.
"""

import json
import os
import pathlib
import re
import shlex
import shutil

import pytest

from desktop import display
from harness import PROGRAMS, ROOT, count, execute, started

pytestmark = pytest.mark.skipif(
    "OMPTLOG_TEST_PACKAGING" not in os.environ or not shutil.which("micromamba"),
    reason="needs micromamba and OMPTLOG_TEST_PACKAGING=1")

LONG_S = 1800
PREFIX = "/home/user/my tools"
MAPS = """
#include <stdio.h>
int main(void)
{
#pragma omp parallel
    __asm__ volatile("");
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int c; (c = getc(maps)) != EOF;)
        putchar(c);
}
"""
KMEANS = """
import numpy, sklearn.cluster
sklearn.cluster.KMeans(8, n_init=1).fit(numpy.random.rand(20000, 8))
"""


def create(prefix, *packages):
    execute("micromamba", "create", "-y", "-p", prefix, *packages, "-c", "conda-forge",
            timeout=LONG_S)
    return prefix


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """What the manual says to install, with the oldest glibc that the tarball supports."""
    manual = (ROOT / "docs" / "install.md").read_text().replace("\\\n", "")
    packages = re.search(r"^micromamba create .* -c conda-forge (meson .*)", manual, re.M)[1]
    return create(tmp_path_factory.mktemp("tools") / "env", *shlex.split(packages),
                  "sysroot_linux-64=2.28")


@pytest.fixture(scope="module")
def root(tools, tmp_path_factory):
    """A file system with glibc 2.28, the unpacked tarball and two programs. It has no shell."""
    work = tmp_path_factory.mktemp("bare")
    root, prefix = work / "root", work / "root" / PREFIX[1:]
    execute(ROOT / "data" / "packaging" / "tarball", work / "omptlog.tar.gz", timeout=LONG_S)
    for directory in (prefix, *(root / name for name in ("proc", "dev", "tmp", "app", "work"))):
        directory.mkdir(parents=True)
    execute("tar", "-xf", work / "omptlog.tar.gz", "-C", prefix)
    shutil.copytree(next(tools.glob("*/sysroot/lib64")), root / "lib64", symlinks=True)
    shutil.copy(tools / "lib" / "libgomp.so.1", root / "app")
    (work / "maps.c").write_text(MAPS)
    for source in (work / "maps.c", PROGRAMS / "sampling" / "lines.c"):
        execute(tools / "bin" / "gcc", "-O2", "-g", "-fopenmp", "-D_GNU_SOURCE", source, "-ldl",
                "-Wl,-rpath,/app", "-o", root / "app" / source.stem)
    return root


def inside(root, program, *arguments, variables=(), binds=()):
    """The command that runs a program there, as a user who can write only in /work and /tmp."""
    settings = [word for pair in [("HOME", "/work"), *variables] for word in ("--setenv", *pair)]
    return ["bwrap", "--unshare-user", "--uid", 1000, "--gid", 1000, "--cap-drop", "ALL",
            "--ro-bind", root, "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", *binds,
            "--bind", os.getcwd(), "/work", "--chdir", "/work", "--clearenv", *settings,
            f"{PREFIX}/bin/{program}", *arguments]


def test_the_tarball_in_a_bare_root(root):
    result = execute(*inside(root, "omptlog", "run", "--stacks", "-o", "t.tlog", "/app/lines"))
    assert "in prepare, calling strtod" in " ".join(result.stderr.split())
    assert "Called from lines.c:" in " ".join(result.stderr.split())
    assert "warning" not in result.stderr and "not installed" not in result.stderr
    execute(*inside(root, "omptlog", "report", "--html", "t.html"))
    execute(*inside(root, "omptlog", "export", "--format", "sqlite", "-o", "t.db"))
    assert execute(*inside(root, "tlogview", "--png", "t.png", "t.tlog")).stderr == ""
    assert all(os.path.getsize(name) > 10000 for name in ("t.html", "t.db", "t.png"))


def test_the_tarballs_window(root):
    execute(*inside(root, "omptlog", "run", "-o", "t.tlog", "/app/maps"))
    with display("800x600") as screen:
        socket = f"/tmp/.X11-unix/X{screen['DISPLAY'][1:]}"
        with started(*inside(root, "tlogview", "t.tlog",
                             variables=[("DISPLAY", screen["DISPLAY"])],
                             binds=["--bind", socket, socket])) as viewer:
            window = execute("xdotool", "search", "--sync", "--onlyvisible", "--name", "tlogview",
                             env=screen).stdout.split()[0]
            execute("xdotool", "windowfocus", "--sync", window, "key", "q", env=screen)
            assert viewer.wait(60) == 0


def test_only_the_recorder_enters_the_program(root):
    """And libraries of the same names on the user's path do not enter omptlog."""
    os.mkdir("libraries")
    for library in (root / PREFIX[1:] / "lib" / "omptlog").glob("*.so*"):
        pathlib.Path("libraries", library.name).write_text("not a library")
    maps = execute(*inside(root, "omptlog", "run", "--stacks", "/app/maps",
                           variables=[("LD_LIBRARY_PATH", "/work/libraries")])).stdout
    assert set(re.findall(rf"{PREFIX}/(.*)", maps)) == {
        "lib/libomptlog.so.1.0.0", "lib/libomptlog-preload.so", "lib/libomptlog-unwind.so"}
    assert "/app/libgomp.so.1" in maps


def test_the_tarball_has_the_licences(root):
    folder = root / PREFIX[1:] / "share" / "doc" / "omptlog" / "licenses"
    assert {"libglib", "libunwind", "sdl2", "zstd"} <= {path.name for path in folder.iterdir()}
    texts = [path.read_text() for path in (folder / "libstdcxx").iterdir() if path.is_file()]
    assert all(any(title in text for text in texts)
               for title in ("GNU GENERAL PUBLIC LICENSE", "RUNTIME LIBRARY EXCEPTION"))


def traced(prefix, *command):
    execute(prefix / "bin" / "omptlog", "run", "-o", "t.tlog", *command)
    (process,) = json.loads(
        execute(prefix / "bin" / "omptlog", "info", "--json", "t.tlog").stdout)["processes"]
    return process


def test_from_source(tools):
    prefix = pathlib.Path("prefix").resolve()
    within = ["micromamba", "run", "-p", tools]
    log = execute(*within, "meson", "setup", "build", ROOT, "--prefix", prefix, "-Dtests=false",
                  "-Doptimization=0").stdout
    assert re.search(r"tlogview *: yes", log)
    execute(*within, "meson", "install", "-C", "build", timeout=LONG_S)
    execute(tools / "bin" / "gcc", "-g", "-fopenmp", PROGRAMS / "task_flows.c", "-o", "app")
    assert count(traced(prefix, "./app"), "task") == 200
    execute(prefix / "bin" / "tlogview", "--png", "t.png", "t.tlog")


def test_the_conda_package_traces_its_environments_python():
    builder = create(pathlib.Path("builder").resolve(), "rattler-build")
    execute(builder / "bin" / "rattler-build", "build", "--recipe", ROOT / "data/packaging/conda",
            "--output-dir", "channel", "-c", "conda-forge", timeout=LONG_S)
    prefix = create(pathlib.Path("env").resolve(), "omptlog", "scikit-learn",
                    "-c", pathlib.Path("channel").resolve())
    process = traced(prefix, prefix / "bin" / "python", "-c", KMEANS)
    assert process["regions"] > 0 and process["runtime"].startswith(str(prefix))
    (package,) = (prefix / "conda-meta").glob("omptlog-*.json")
    assert "llvm-openmp" not in " ".join(json.loads(package.read_text())["depends"])
    version = execute(prefix / "bin" / "omptlog", "--version").stdout.split()[-1]
    assert package.name.startswith(f"omptlog-{version}-")
    execute(prefix / "bin" / "tlogview", "--png", "t.png", "t.tlog")
