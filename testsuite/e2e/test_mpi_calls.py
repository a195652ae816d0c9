"""MPI's calls under Open MPI and MPICH: recorded, matched across ranks, and blamed."""

import collections
import dataclasses
import os
import pathlib
import re
import signal
import struct
import time
import zlib

import pytest

from export_readers import export, otf2_print
from harness import (BUILD, CLANG_14, GCC, LIBRARY, MPIRUN, NEWEST_GCC, OMPTLOG, build, execute,
                     omptlog, omptlog_json, processes, started)

HYDRA = ("-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo")
STEPS = 6


@dataclasses.dataclass(frozen=True)
class Mpi:
    name: str
    launcher: tuple
    wrappers: str  # with a place for "cc" or "f90"
    abi: tuple = ()
    fortran: object = GCC  # the compiler that can read its modules

    def __str__(self):
        return self.name

    def flags(self, language):
        wrapper = self.wrappers.format(language)
        if wrapper.startswith("/") and not os.path.exists(wrapper):
            pytest.skip(f"{self} is not installed")
        flags = execute(wrapper, *self.abi, "-show").stdout.split()[1:]
        return flags + [f"-Wl,-rpath,{flag[2:]}" for flag in flags if flag.startswith("-L")]

    def build(self, source, *flags, toolchain=GCC, **options):
        if source.endswith(".f90"):
            return build(f"mpi/{source}", self.fortran, "-cpp", *flags, *self.flags("f90"))
        return build(f"mpi/{source}", toolchain, *flags, *self.flags("cc"), **options)

    def run(self, ranks, *command, env=None):
        return execute(*self.launcher, "-n", ranks, OMPTLOG, "run", "-o", "traces", *command,
                       env={"OMP_WAIT_POLICY": "passive", "FI_PROVIDER": "shm", **(env or {})})


OPEN_MPI = Mpi("openmpi", tuple(MPIRUN), "mpi{}.openmpi")
MPICH = Mpi("mpich", ("mpirun.mpich", *HYDRA), "mpi{}.mpich")
# Its own launcher refuses to keep to the loopback interface.
NEWEST_OPEN_MPI = Mpi("newest-openmpi", tuple(word.replace("vader", "sm") for word in MPIRUN),
                      f"{BUILD}/newest-openmpi/bin/mpi{{}}", fortran=NEWEST_GCC)
NEWEST_MPICH = Mpi("newest-mpich", (BUILD / "newest-mpich/bin/mpirun", *HYDRA),
                   f"{BUILD}/newest-mpich/bin/mpi{{}}", fortran=NEWEST_GCC)
STANDARD_ABI = dataclasses.replace(NEWEST_MPICH, name="standard-abi", abi=("-mpi-abi",))


def rank_findings(report):
    return [finding for finding in report["findings"] if finding["cause"] == "rank_imbalance"]


def assert_waits(report, program, waited_s, late_ranks, call):
    """Each rank has two threads. What a rank was preempted for is another finding's."""
    assert report["time_s"]["mpi_wait"] == pytest.approx(2 * waited_s, rel=0.1, abs=slack(report))
    finding = rank_findings(report)[0]
    assert finding["gain_s"] == pytest.approx(waited_s / 2, rel=0.1, abs=slack(report))
    assert finding["line"] == program.line("uneven")
    assert {rank["rank"] for rank in finding["ranks"] if rank["share"] > 0.25} == late_ranks
    assert f" on {os.uname().nodename}" in finding["evidence"]
    assert f"at {program.source.name}:{program.line(call)}" in finding["evidence"]


def slack(report):
    return sum(thread["preempted_s"] or 0 for thread in report["per_thread"])


def check_scene(mpi, program, scene):
    waited_s = float(mpi.run(2, program, scene).stdout)
    report = omptlog_json("report", "traces")
    assert sum(report["time_s"].values()) == pytest.approx(4 * report["window_s"])
    if scene == "balanced":
        assert sum(finding["gain_s"] for finding in rank_findings(report)) <= slack(report) / 2
        return
    comment = {"alternating": "collective"}.get(scene, scene)
    assert_waits(report, program, waited_s, {0, 1} if scene == "alternating" else {1},
                 f"! {comment}" if program.source.suffix == ".f90" else f"/* {comment}")


@pytest.mark.parametrize("scene", ["collective", "sender", "alternating", "balanced"])
@pytest.mark.parametrize("mpi", [OPEN_MPI, MPICH], ids=str)
def test_waits_from_c(mpi, scene):
    check_scene(mpi, mpi.build("waits.c"), scene)


@pytest.mark.parametrize("scene, bindings", [("collective", "MPIF_H"), ("sender", "USE_MPI"),
                                             ("alternating", "MPI_F08"), ("balanced", "MPI_F08")])
@pytest.mark.parametrize("mpi", [OPEN_MPI, MPICH], ids=str)
def test_waits_from_fortran(mpi, scene, bindings):
    program = mpi.build("waits.f90", f"-D{bindings}")
    check_scene(mpi, program, scene)
    lines = {row.get("call"): row["line"] for row in omptlog_json("summary", "traces")["regions"]}
    for call in ("MPI_Init_thread", "MPI_Barrier"):  # before any OpenMP
        assert lines[call] == program.line(call)


@pytest.mark.parametrize("mpi", [NEWEST_OPEN_MPI, NEWEST_MPICH], ids=str)
def test_newest_from_fortran(mpi):
    check_scene(mpi, mpi.build("waits.f90", "-DMPI_F08"), "sender")


def test_late_receiver_on_libomp():
    check_scene(OPEN_MPI, OPEN_MPI.build("waits.c", toolchain=CLANG_14), "receiver")


def calls(path="traces"):
    counts = collections.Counter()
    for row in omptlog_json("summary", path)["regions"]:
        counts[row.get("call")] += row["ncalls"]
    return counts


def test_polling_loop_is_a_wait_of_few_spans():
    check_scene(MPICH, MPICH.build("waits.c"), "polling")
    assert STEPS <= calls()["MPI_Test"] < 1000


def transfers():
    """(rank, what, flags, communicator, peer, tag, number, bytes), from the dump."""
    envelopes = {}
    for line in omptlog("dump", "traces").stdout.splitlines():
        _, _, rank, _, thread, _, kind, *words = line.split()
        values = dict(word.split("=") for word in words if "=" in word)
        if kind == "envelope":
            envelopes[rank, thread] = (values["communicator"], values.get("peer"), values["tag"])
        elif kind == "transfer" and "number" in values:
            yield rank, words[1], words, *envelopes[rank, thread], values["number"], values["bytes"]


@pytest.mark.parametrize("mpi", [OPEN_MPI, MPICH, NEWEST_OPEN_MPI, NEWEST_MPICH, STANDARD_ABI],
                         ids=str)
def test_every_transfer_has_its_other_end(mpi):
    mpi.run(3, mpi.build("calls.c", "-w", openmp=False))
    assert calls().items() >= {"MPI_Isend": 900, "MPI_Allreduce": 30, "MPI_Win_fence": 6,
                               "MPI_File_write_at_all": 3, "MPI_Finalize": 3}.items()
    sent, received, members = [], [], collections.defaultdict(list)
    for rank, what, flags, communicator, peer, tag, number, size in transfers():
        if "ends" not in flags or "probe" in flags:
            continue
        if what == "send":
            sent.append((communicator, rank, peer, tag, number, size))
        elif what == "receive":
            received.append((communicator, peer, rank, tag, number, size))
        else:
            members[communicator, number].append(rank)
    assert len(set(sent)) == 3 * 304 + 1 and sorted(sent) == sorted(received)
    # But for the barrier on MPI_COMM_SELF.
    assert sorted(map(sorted, members.values()), key=len)[3:] == [["0", "1", "2"]] * 29


def test_otf2_has_both_ends_of_each_message():
    MPICH.run(3, MPICH.build("calls.c", "-w", openmp=False))
    export("otf2", "out.otf2", "traces")
    text = otf2_print("out.otf2")
    sent, received = (
        re.findall(rf'^MPI_I?{verb} +(\d+) +\d+ +\w+: \d+ \(".*?" <(\d+)>\), '
                   r"Communicator: (.*?), Tag: (\d+), Length: (\d+)", text, re.MULTILINE)
        for verb in ("SEND", "RECV"))
    assert len(sent) == 3 * 304 + 1
    assert sorted(sent) == sorted((peer, own, *rest) for own, peer, *rest in received)
    events = collections.Counter(re.findall(r"^\w+", text, re.MULTILINE))
    assert events["MPI_ISEND"] == events["MPI_ISEND_COMPLETE"] == 3 * 303
    assert events["MPI_IRECV_REQUEST"] == events["MPI_IRECV"] + events["MPI_REQUEST_CANCELLED"]
    assert events["MPI_COLLECTIVE_BEGIN"] == events["MPI_COLLECTIVE_END"] == 3 * 17
    assert events["NON_BLOCKING_COLLECTIVE_COMPLETE"] == 3
    locations = re.findall(r"^LOCATION +(\d+)", otf2_print("-G", "out.otf2"), re.MULTILINE)
    assert set(map(int, locations)) == {t << 32 | rank for t in range(3) for rank in range(3)}


def test_another_tool_keeps_working():
    tool = MPICH.build("tool.c", shared=True, openmp=False)
    program = MPICH.build("waits.c", f"-L{tool.path.parent}", f"-Wl,-rpath,{tool.path.parent}",
                          "-ltool")
    counted = re.findall(r"tool: (\d+) calls, (\S+) s", MPICH.run(2, program, "late").stderr)
    assert [int(count) for count, _ in counted] == [STEPS, STEPS]
    (row,) = [row for row in omptlog_json("summary", "traces")["regions"]
              if row.get("call") == "MPI_Allreduce"]
    assert (row["ncalls"], row["line"]) == (2 * STEPS, program.line("/* collective"))
    assert row["wallmax"]["s"] == pytest.approx(max(float(s) for _, s in counted), rel=0.1)


def test_mpi4py_and_a_library_opened_later():
    later = OPEN_MPI.build("foreign.c", "-DLATER", shared=True, openmp=False)
    OPEN_MPI.run(2, "/usr/bin/python3", "-c", f"""
import ctypes, time
from mpi4py import MPI
MPI.COMM_WORLD.Barrier()
time.sleep(0.3 * MPI.COMM_WORLD.rank)
assert MPI.COMM_WORLD.bcast("text", root=1) == "text"
ctypes.CDLL("{later}").meet(ctypes.c_void_p(MPI._handleof(MPI.COMM_WORLD)))
""")
    assert calls().items() >= {"MPI_Barrier": 4, "MPI_Bcast": 4}.items()
    assert rank_findings(omptlog_json("report", "traces"))[0]["ranks"][0]["rank"] == 1


@pytest.mark.parametrize("is_stub", [False, True])
def test_unknown_mpi(is_stub):
    library = build("mpi/foreign.c", GCC, *["-DSTUB"] * is_stub, shared=True, openmp=False)
    program = build("mpi/foreign.c", GCC, "-DPROGRAM", str(library), openmp=False)
    result = omptlog("run", "-o", "traces", program)
    if is_stub:
        assert not list(pathlib.Path().rglob("*.tlog"))
        return
    assert "is no MPI that omptlog knows: its calls are timed" in result.stderr
    assert calls() == {"MPI_Init": 1, "MPI_Barrier": 1}


def test_recording_that_begins_after_mpi_init_matches_nothing():
    execute(*MPICH.launcher, "-n", 2, MPICH.build("waits.c", toolchain=CLANG_14), "late",
            env={"OMP_TOOL_LIBRARIES": LIBRARY, "OMPTLOG_OUTPUT": "traces",
                 "OMP_WAIT_POLICY": "passive"})
    report = omptlog_json("report", "traces")
    assert report["time_s"]["mpi"] > 0.5 and report["time_s"]["mpi_wait"] is None
    assert any("waiting is not told" in note for note in report["notes"])


def test_one_rank_is_not_traced():
    program = MPICH.build("waits.c")
    execute(*MPICH.launcher, "-n", 1, OMPTLOG, "run", "-o", "traces", program, "late",
            ":", "-n", 1, program, "late", env={"OMP_WAIT_POLICY": "passive"})
    report = omptlog_json("report", "traces")
    assert report["time_s"]["mpi_wait"] == 0 and not rank_findings(report)
    assert any("no other end" in note for note in report["notes"])


def test_thinned_timeline():
    """Between the waits there are far more calls than the timeline may hold."""
    program = MPICH.build("waits.c", "-DSTEPS=100", "-DLIGHT_US=1000", "-DHEAVY_US=7000",
                          "-DCHATTER=100")
    waited_s = float(MPICH.run(2, program, "late", env={"OMPTLOG_MAX_RECORDS": "30K"}).stdout)
    report = omptlog_json("report", "traces")
    assert report["estimated"] and calls()["MPI_Sendrecv"] == 2 * 100 * 100
    assert report["time_s"]["mpi_wait"] == pytest.approx(2 * waited_s, rel=0.25, abs=slack(report))
    assert rank_findings(report)[0]["line"] == program.line("uneven")
    assert not [line for line in report["hot"] if "MPI" in (line["callee"] or "")]


def shift_clock(path, shift_ns):
    """Rewrites the epoch, which is the sixth number of the second chunk."""
    data = bytearray(path.read_bytes())
    header = 12 + 20 + 7 * 8
    ends = [at + 1 for at in range(header + 20, header + 60) if data[at] < 128]
    digits = range(ends[4], ends[5])
    epoch = shift_ns + sum((data[at] & 127) << 7 * place for place, at in enumerate(digits))
    for place, at in enumerate(digits):
        data[at] = data[at] & 128 | epoch >> 7 * place & 127
    (size,) = struct.unpack_from("<I", data, header + 8)
    struct.pack_into("<I", data, header + 12, zlib.crc32(data[header + 20:header + 20 + size]))
    struct.pack_into("<I", data, header + 16, zlib.crc32(data[header:header + 16]))
    path.write_bytes(data)


def test_skewed_clock():
    program = OPEN_MPI.build("waits.c")
    waited_s = float(OPEN_MPI.run(2, program, "alternating").stdout)
    before = processes("traces")[1]
    shift_clock(pathlib.Path(before["file"]), -400_000_000)
    report = omptlog_json("report", "traces")
    assert_waits(report, program, waited_s, {0, 1}, "/* collective")
    assert processes("traces")[1]["start_s"] == pytest.approx(before["start_s"], abs=0.05)


def test_hung_job():
    program = MPICH.build("hang.c", openmp=False)
    expected = (
        f"  ranks 0, 2: in MPI_Barrier at hang.c:{program.line('MPI_Barrier')}; "
        "ranks 1, 3 have not arrived\n"
        f"  rank 1: in MPI_Recv at hang.c:{program.line('MPI_Recv')}, waiting for rank 3\n"
        f"  rank 3: polling with MPI_Iprobe at hang.c:{program.line('MPI_Iprobe')}, "
        "waiting for rank 1\n")
    with started(*MPICH.launcher, "-n", 4, OMPTLOG, "run", "-o", "traces", program) as job:
        try:
            deadline = time.monotonic() + 60
            while not (text := omptlog("info", "traces", status=None).stdout).endswith(expected):
                assert time.monotonic() < deadline, text
                time.sleep(0.1)
            assert processes("traces")[0]["in_mpi"][0]["not_arrived"] == [1, 3]
        finally:
            # The launcher puts each rank in a session of its own.
            job.send_signal(signal.SIGINT)
            job.wait(30)
