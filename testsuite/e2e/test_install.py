"""Installing from a tarball or a clone, with the sources then deleted and the prefix moved."""

import os
import pathlib
import re
import shlex
import shutil

import pytest

from harness import CLANG_14, GCC, ROOT, build, count, execute, info, subcommands

GIT = ("git", "-c", "user.name=omptlog", "-c", "user.email=omptlog@localhost",
       "-c", "commit.gpgsign=false")
API = {"omptlog_" + name for name in ("begin end mark name_thread define enter leave experiment "
                                      "parameter pause resume").split()}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, whether or not it came as one."""
    path = tmp_path_factory.mktemp("repository")
    for entry in ROOT.iterdir():
        if entry.name != ".git" and not entry.name.startswith("build"):
            (shutil.copytree if entry.is_dir() else shutil.copy)(entry, path / entry.name)
    for step in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
        execute(*GIT, *step, cwd=path)
    return path


def install(source, *options, env=None):
    """Installs, deletes the source and the build, and moves the prefix."""
    prefix, moved = source.parent / "first prefix", source.parent / "moved" / "to here"
    execute("meson", "setup", "build", "--prefix", prefix, "-Doptimization=0", "-Ddebug=false",
            "-Dtests=false", *options, cwd=source, env=env)
    execute("meson", "install", "-C", "build", cwd=source, env=env, timeout=900)
    shutil.rmtree(source)
    moved.parent.mkdir()
    return prefix.rename(moved)


@pytest.fixture(scope="module")
def from_tarball(repository, tmp_path_factory):
    work = tmp_path_factory.mktemp("tarball")
    execute("meson", "setup", work / "dist", repository)
    execute("meson", "dist", "-C", work / "dist", "--no-tests", "--formats", "gztar")
    (tarball,) = (work / "dist" / "meson-dist").glob("*.tar.gz")
    source = work / "un packed"
    source.mkdir()
    execute("tar", "-xf", tarball, "--strip-components=1", "-C", source)
    shutil.rmtree(work / "dist")
    return install(source, "-Dviewer=enabled")


@pytest.fixture(scope="module")
def from_clone(repository, tmp_path_factory):
    """As on a cluster node: no SDL to be found, another compiler, another layout."""
    work = tmp_path_factory.mktemp("clone")
    execute(*GIT, "clone", repository, work / "clone")
    search = execute("pkg-config", "--variable", "pc_path", "pkg-config").stdout.strip().split(":")
    packages = work / "packages"
    packages.mkdir()
    found = {path.name: path for folder in search for path in pathlib.Path(folder).glob("*.pc")}
    for name, path in found.items():
        if "sdl" not in name.lower():
            (packages / name).symlink_to(path)
    return install(work / "clone", "-Dviewer=disabled", "--libdir=lib64",
                   env={"CC": "clang-14", "PKG_CONFIG_LIBDIR": packages})


@pytest.fixture(params=["from_tarball", "from_clone"])
def prefix(request):
    return request.getfixturevalue(request.param)


def only(prefix, pattern):
    (path,) = prefix.rglob(pattern)
    return path


@pytest.mark.parametrize("toolchain", [CLANG_14, GCC], ids=str)
def test_run(prefix, toolchain):
    os.symlink(prefix / "bin" / "omptlog", "link")
    result = execute("./link", "run", "-o", "t.tlog", build("errand.c", toolchain))
    assert "Next: tlogview" in result.stderr and info("t.tlog")["regions"] == 1
    library = execute("./link", "run", "printenv", "OMP_TOOL_LIBRARIES").stdout.strip()
    assert library == str(only(prefix, "libomptlog.so"))


def test_the_preloaded_library_finds_the_recorder(prefix):
    os.symlink(only(prefix, "libomptlog-preload.so").parent, "lib")  # LD_PRELOAD takes no spaces
    execute(build("errand.c", GCC), env={"LD_PRELOAD": "lib/libomptlog-preload.so",
                                         "OMPTLOG_OUTPUT": "t.tlog"})
    assert info("t.tlog", GCC)["regions"] == 1


def test_viewer(from_tarball):
    execute(from_tarball / "bin" / "omptlog", "run", build("errand.c"))
    execute(from_tarball / "bin" / "tlogview", "--png", "t.png")
    assert pathlib.Path("t.png").read_bytes().startswith(b"\x89PNG")
    assert execute("desktop-file-validate", only(from_tarball, "tlogview.desktop")).stdout == ""


def test_the_links_in_the_manual_hold(from_tarball):
    links = [page.parent / target for page in from_tarball.rglob("*.md")
             for target in re.findall(r"\]\(([^:#)]+)[#)]", page.read_text())]
    assert len(links) > 50
    assert [link for link in links if not link.exists()] == []


def test_without_the_viewer(from_clone):
    assert not list(from_clone.rglob("tlogview*"))
    assert "SDL" not in execute("ldd", from_clone / "bin" / "omptlog").stdout


def test_meson_names_what_is_missing(from_clone, repository):
    env = {"PKG_CONFIG_LIBDIR": from_clone.parents[1] / "packages"}
    log = execute("meson", "setup", "build", repository, "-Dtests=false", env=env).stdout
    assert re.search(r"tlogview *: no, it needs SDL 2[.\d]*, SDL2_ttf", log)


def test_the_environment_module(from_tarball):
    os.symlink(from_tarball, "prefix")
    os.makedirs("modules/omptlog")
    libdir = only(from_tarball, "pkgconfig").parent.relative_to(from_tarball)
    pathlib.Path("modules/omptlog/1").write_text(
        only(from_tarball, "omptlog.module").read_text()
        .replace("/opt/omptlog", os.path.abspath("prefix"))
        .replace("$prefix/lib", f"$prefix/{libdir}"))
    found = execute("bash", "-ec", """source /usr/share/modules/init/bash
        module use modules; module load omptlog
        command -v omptlog; man -w omptlog-run bash; pkg-config --path omptlog
        module unload omptlog; command -v omptlog || true""", env={"MANPATH": None}).stdout
    assert [os.path.basename(line) for line in found.splitlines()] == [
        "omptlog", "omptlog-run.1", "bash.1.gz", "omptlog.pc"]


def test_library_exports_only_its_interface(prefix):
    listing = execute("nm", "-D", "--defined-only", only(prefix, "libomptlog.so")).stdout
    symbols = {line.split()[-1].split("@")[0] for line in listing.splitlines() if " A " not in line}
    for_fortran = {symbol for symbol in symbols if re.fullmatch(r"omptlog_\w+_", symbol)}
    wrappers = {symbol for symbol in symbols if symbol.startswith("omptlog_wrap_")}
    assert symbols - for_fortran - wrappers == API | {"ompt_start_tool"}
    assert all(symbol.startswith(tuple(API)) for symbol in for_fortran - wrappers)
    assert not list(prefix.rglob("tlog")) and not list(prefix.rglob("libtlog*"))


def pkg_config(prefix, *query):
    env = {"PKG_CONFIG_PATH": only(prefix, "omptlog.pc").parent}
    return shlex.split(execute("pkg-config", *query, "omptlog", env=env).stdout)


@pytest.mark.parametrize("compiler, name, text", [
    ("gcc", "app.c", '#include <omptlog.h>\nint main(void) { omptlog_mark("here"); }\n'),
    ("gfortran", "app.f90", 'use omptlog\ncall omptlog_mark("here")\nend\n'),
], ids=["c", "fortran"])
def test_linking_through_pkg_config(prefix, compiler, name, text):
    pathlib.Path(name).write_text(text)
    module = [only(prefix, "omptlog.f90")] if compiler == "gfortran" else []
    execute(compiler, *module, name, *pkg_config(prefix, "--cflags", "--libs"), "-o", "app")
    execute(prefix / "bin" / "omptlog", "run", "-o", "t.tlog", "./app")
    assert count(info("t.tlog"), "mark") == 1


def test_man_pages(from_tarball):
    for command in [["omptlog"], ["tlogview"], *(["omptlog", name] for name in subcommands())]:
        page = execute("man", "--warnings", "--no-hyphenation", "-".join(command),
                       env={"MANPATH": from_tarball / "share" / "man", "MANWIDTH": 200})
        assert page.stderr == "" and "EXAMPLES" in page.stdout and "@" not in page.stdout


def test_completion_is_installed(from_tarball):
    script = (ROOT / "data" / "completion.bash").read_text()
    for program in ("omptlog", "tlogview"):
        assert (only(from_tarball, "completions") / program).read_text() == script
