"""Being sampled does a program no harm. test_hazards.py runs its cases with sampling on too."""

import os
import resource

import pytest

from harness import CLANG_14, GCC, build, omptlog, omptlog_json, trace

CASES = ("system_calls", "blocks_and_waits", "catches_all", "resets_all", "profiles_itself",
         "tiny_stacks", "small_signal_stack", "changes_group", "cancels_a_thread", "execs",
         "loads_libraries", "starts_many_threads", "churns_threads")


def assert_unharmed_and_sampled(result, program, mark):
    assert result.stdout == "harm=0\n"
    assert program.line(mark) in [entry["line"]
                                  for entry in omptlog_json("report", "trace.tlog")["hot"]]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("compiler", (CLANG_14, GCC), ids=str)
def test_no_harm(compiler, case):
    program = build("sampling/hazards.c", compiler)
    result = trace(program, case, through_run=True, env={"OMP_WAIT_POLICY": "passive"})
    assert_unharmed_and_sampled(result, program, "/* computing */")
    assert ("not sampled" in result.stderr) == (case == "small_signal_stack")


@pytest.mark.parametrize("case", ("tiny_stacks", "small_signal_stack", "changes_group"))
def test_no_harm_without_preloading(case):
    program = build("sampling/hazards.c", CLANG_14)
    result = omptlog("run", "--no-swap", "-o", "trace.tlog", program, case)
    assert_unharmed_and_sampled(result, program, "/* computing */")


def test_exceptions(toolchain):
    program = build("sampling/exceptions.cpp", toolchain)
    assert_unharmed_and_sampled(trace(program, through_run=True), program, "/* throwing */")


@pytest.mark.parametrize("sanitizer", ("address", "thread"))
def test_a_sanitized_program(sanitizer):
    program = build("sampling/hazards.c", GCC, f"-fsanitize={sanitizer}")
    result = trace(program, "starts_many_threads", through_run=True,
                   env={"TSAN_OPTIONS": "report_bugs=0"})
    assert_unharmed_and_sampled(result, program, "/* computing */")


def test_a_sandboxed_process_without_openmp():
    omptlog("run", build("sampling/sandbox.c", GCC, openmp=False))
    assert os.listdir() == []


def test_no_room_for_the_samples_memory():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    result = trace(build("sampling/hazards.c", GCC), "resets_all", through_run=True,
                   preexec_fn=limit)
    assert result.stdout == "harm=0\n" and result.stderr.count("stacks are not sampled") == 1


def test_a_program_that_outlives_run():
    program = build("sampling/hazards.c", GCC)
    result = omptlog("run", "-o", "trace.tlog", "sh", "-c",
                     f"{program} system_calls & until [ -e trace.tlog ]; do sleep 0.01; done")
    assert result.stdout == "harm=0\n"
