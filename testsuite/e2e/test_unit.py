"""Runs each case of the C unit tests, and again under the sanitizers where they were built so."""

import pytest

from harness import BUILD, SANITIZED, execute

BUILDS = {"plain": BUILD, **({"sanitized": SANITIZED} if SANITIZED else {})}
STRICT = {"UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1", "G_SLICE": "always-malloc"}


def cases():
    for label, build in BUILDS.items():
        programs = sorted(path for path in (build / "testsuite" / "unit").glob("test-*")
                          if path.is_file())
        assert programs, f"no unit tests have been built in {build}"
        for program in programs:
            for line in execute(program, "-l").stdout.splitlines():
                case = line.removeprefix("# ")
                if case.startswith("/"):
                    yield pytest.param(program, case, id=f"{label}:{program.name}:{case}")


@pytest.mark.parametrize("program, case", list(cases()))
def test_unit(program, case):
    result = execute(program, "--tap", "-p", case, env=STRICT, timeout=300)
    assert f" {case}" in result.stdout
    if "# SKIP" in result.stdout:
        pytest.skip(result.stdout)
