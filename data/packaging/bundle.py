"""Makes an installed omptlog independent of the conda environment that built it.

    bundle.py ENVIRONMENT PREFIX GLIBC_VERSION

The programs' libraries go into lib/omptlog/, where only the programs look. What enters a traced
program, which is all of lib/ and the unwinder, needs glibc alone and has a name of its own.
"""

import json
import pathlib
import re
import shutil
import subprocess
import sys

TOOLS, PREFIX = map(pathlib.Path, sys.argv[1:3])
GLIBC = tuple(map(int, sys.argv[3].split(".")))
PRIVATE = PREFIX / "lib" / "omptlog"
LICENSES = PREFIX / "share" / "doc" / "omptlog" / "licenses"
OF_GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|rt|pthread|util|resolv)\.so\.\d+")
LOADED_BY_SDL = ["libX11.so.6", "libXext.so.6"]
FONTS = ["DejaVuSans.ttf", "SourceCodePro-Regular.ttf"]
# Where a package has no text of its licence, or only a part: another's, or a header's notice.
GPL_3 = "ld_impl_linux-64"
LICENSE_FROM = {"libfreetype6": "freetype", "libgcc": GPL_3, "libstdcxx": GPL_3, "elfutils": GPL_3}
NOTICE_IN = {"libsqlite": "include/sqlite3.h"}

PACKAGES = {package["name"]: package for package in (
    json.loads(path.read_text()) for path in (TOOLS / "conda-meta").glob("*.json"))}
OWNERS = {file: name for name, package in PACKAGES.items() for file in package["files"]}
used = {"zstd"}  # linked into the recorder


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def needs(path):
    return [name for name in run("patchelf", "--print-needed", path).split()
            if not OF_GLIBC.fullmatch(name)]


def take(source, target):
    source = source.resolve(strict=True)
    used.add(OWNERS[str(source.relative_to(TOOLS.resolve()))])
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    return target


def search_in(path, directory):
    """As RPATH, which unlike RUNPATH comes before a cluster's LD_LIBRARY_PATH."""
    run("patchelf", "--force-rpath", "--set-rpath", directory, path)


def bundle(names):
    for name in names:
        if not (PRIVATE / name).exists():
            run("strip", "--strip-unneeded", take(TOOLS / "lib" / name, PRIVATE / name))
            search_in(PRIVATE / name, "$ORIGIN")
            bundle(needs(PRIVATE / name))


def bundle_for_programs():
    settings = PRIVATE / "libomptlog-settings.so"
    run("patchelf", "--remove-rpath", settings)
    run("patchelf", "--add-needed", settings.name, PREFIX / "bin" / "tlogview")
    for program in (PREFIX / "bin").iterdir():
        bundle(needs(program))
        search_in(program, "$ORIGIN/../lib/omptlog")
    bundle(LOADED_BY_SDL)
    shutil.copytree(TOOLS / "share" / "X11" / "locale", PRIVATE / "x11-locale")
    shutil.copyfile(pathlib.Path(__file__).with_name("fonts.conf"), PRIVATE / "fonts.conf")
    for font in FONTS:
        take(TOOLS / "fonts" / font, PRIVATE / "fonts" / font)


def isolate_guests():
    unwinder = take(TOOLS / "lib" / "libunwind.so.8", PREFIX / "lib" / "libomptlog-unwind.so")
    run("strip", "--strip-unneeded", unwinder)
    run("patchelf", "--set-soname", unwinder.name, unwinder)
    for guest in (PREFIX / "lib").glob("*.so"):
        search_in(guest.resolve(), "$ORIGIN")
        foreign = [name for name in needs(guest) if not name.startswith("libomptlog")]
        if foreign:
            sys.exit(f"{guest.name} would bring {foreign} into the traced program")


def check_glibc():
    for path in [*(PREFIX / "bin").iterdir(), *(PREFIX / "lib").rglob("*.so*")]:
        for version in re.findall(r"Name: GLIBC_([\d.]+)", run("readelf", "--version-info", path)):
            if tuple(map(int, version.split("."))) > GLIBC:
                sys.exit(f"{path.name} needs glibc {version}")


def info_of(name):
    return pathlib.Path(PACKAGES[name]["extracted_package_dir"]) / "info"


def add_license(name):
    target = LICENSES / name
    target.mkdir(parents=True)
    for giver in (LICENSE_FROM.get(name, name), name):
        if (info_of(giver) / "licenses").is_dir():
            shutil.copytree(info_of(giver) / "licenses", target, dirs_exist_ok=True)
    for file in PACKAGES[name]["files"]:
        if file.startswith("share/licenses/"):
            shutil.copy(TOOLS / file, target)
    if name in NOTICE_IN:
        notice = (TOOLS / NOTICE_IN[name]).read_text().split("*/")[0]
        (target / "NOTICE").write_text(notice + "*/\n")
    if not any(target.iterdir()):
        sys.exit(f"the package {name} has no licence file")
    # Its recipe says where the source is, and has any patches.
    shutil.copytree(info_of(name) / "recipe", target / "recipe", ignore_dangling_symlinks=True)


def add_licenses():
    for name in used:
        add_license(name)
    (LICENSES / "README").write_text(
        "omptlog bundles files of these conda-forge packages, with only their names and search\n"
        "paths changed. Each folder has the licence, and the recipe that names the source.\n\n" +
        "".join(f"{name} {PACKAGES[name]['version']}: {PACKAGES[name]['license']}\n"
                for name in sorted(used)))


bundle_for_programs()
isolate_guests()
check_glibc()
add_licenses()
