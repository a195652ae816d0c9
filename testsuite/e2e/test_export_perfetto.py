"""What only the export to Perfetto has, and what Perfetto's own trace processor makes of it."""

import gzip
import json
import os
import pathlib
import re
import subprocess

import pytest

from export_readers import export, perfetto_events, read_csv, read_perfetto, trace_processor
from harness import CLANG_14, OMPTLOG, build, started, trace
from test_export import large, limit_file_size, program, small  # noqa: F401
from test_html import scenes  # noqa: F401

COMPLAINTS = "SELECT name FROM stats WHERE value > 0 AND (severity != 'info' OR name GLOB 'flow*')"
SLICES = """SELECT json_array(thread.name, slice.name, ts, dur, depth)
            FROM slice JOIN thread_track ON track_id = thread_track.id JOIN thread USING (utid)"""
FLOWS = """SELECT json_array(a.category, extract_arg(a.arg_set_id, 'args.task'), a.ts,
                             b.category, extract_arg(b.arg_set_id, 'args.task'), b.ts)
           FROM flow JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in"""
COUNTER = """SELECT json_array(name, ts, value)
             FROM counter JOIN process_counter_track t ON track_id = t.id ORDER BY ts"""


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    """Under clang an untied task runs in several stretches."""
    return trace(build("task_flows.c"), cwd=tmp_path_factory.mktemp("tasks"),
                 env={"OMP_WAIT_POLICY": "passive"}).trace


def expected_flows(path, *span):
    """[task, when it was created, when it first ran]"""
    export("csv", "out.csv", *span, path)
    starts = {"task_create": {}, "task": {}}
    for row in sorted(read_csv("out.csv"), key=lambda row: -float(row["start_s"])):
        if row["kind"] in starts:
            starts[row["kind"]][int(row["task"])] = int(row["start_s"].replace(".", ""))
    return sorted([task, at, starts["task"][task]]
                  for task, at in starts["task_create"].items() if task in starts["task"])


def flows_of(path):
    ends = {(event["ph"], event["id"]): int(event["ts"] * 1000)
            for event in perfetto_events(path) if event["cat"] == "flow"}
    assert len(ends) == sum(event["cat"] == "flow" for event in perfetto_events(path))
    return sorted([task, ends["s", task], ends["f", task]] for task in {task for _, task in ends})


def test_flows_lead_from_a_creation_to_the_first_stretch(tasks):
    export("perfetto", "out.json", tasks)
    flows = expected_flows(tasks)
    assert flows_of("out.json") == flows and len(flows) == 200
    assert sum(piece.details["kind"] == "task" for piece in read_perfetto("out.json")) > 200
    for span in (["--from", f"{flows[50][1]}ns"], ["--to", f"{flows[50][1]}ns"]):
        export("perfetto", "part.json", *span, tasks)
        assert flows_of("part.json") == expected_flows(tasks, *span)


def test_the_counter(scenes):  # noqa: F811
    export("perfetto", "out.json", "--from", "1.4", "--to", "1.65", scenes / "imbalance")
    counts = [(float(event["ts"]) / 1e6, event["args"]["at work"])
              for event in perfetto_events("out.json") if event["ph"] == "C"]
    assert [(round(at, 4), count) for at, count in counts if count % 1 == 0] == [
        (1.4, 2), (1.5, 1), (1.65, 0)]
    assert len(counts) <= 4


def test_most_slices_are_one_event(large):  # noqa: F811
    export("perfetto", "out.json", "--to", "50ms", large)
    phases = [event["ph"] for event in perfetto_events("out.json")]
    assert phases.count("X") > phases.count("B") == phases.count("E") > 0


@pytest.mark.parametrize("format", ["perfetto", "csv"])
def test_gzip(format, small, large):  # noqa: F811
    export(format, "out", small)
    export(format, "out.gz", small)
    packed = pathlib.Path("out.gz").read_bytes()
    assert gzip.decompress(packed) == pathlib.Path("out").read_bytes()
    assert 3 * len(packed) < os.path.getsize("out")
    assert "File too large" in export(format, "out.gz", large, preexec_fn=limit_file_size,
                                      status=1).stderr
    assert sorted(os.listdir()) == ["out", "out.gz"]
    assert pathlib.Path("out.gz").read_bytes() == packed


def test_a_warning_comes_before_more_than_the_ui_opens():
    """Nobody reads the output, so the export cannot have got far."""
    path = trace(build("task_flows.c", CLANG_14, "-DROUNDS=1200", f"-Dspawn={'s' * 1000}"),
                 env={"OMP_NUM_THREADS": 1}).trace
    with started(OMPTLOG, "export", "-f", "perfetto", "-o", "-", path,
                 stderr=subprocess.PIPE) as process:
        warning = process.stderr.readline()
    whole, limit = map(float, re.findall(r"about ([\d.]+) GB", warning))
    span = re.search(r"--from \S+ --to [\d.]*\d", warning)[0].split()
    with started(OMPTLOG, "export", "-f", "perfetto", "-o", "-", *span, path,
                 stderr=subprocess.PIPE) as process:
        size = sum(map(len, iter(lambda: process.stdout.buffer.read(1 << 20), b"")))
        assert process.stderr.read() == ""
    assert whole > limit and 0.3 * limit < size / 1e9 < 0.7 * limit


@pytest.mark.parametrize("name", ["small", "tasks"])
def test_the_trace_processor_reads_every_slice_exactly(name, request):
    path = request.getfixturevalue(name)
    export("perfetto", "out.json.gz", path)
    export("perfetto", "out.json", path)
    complaints, slices, flows, counter = trace_processor("out.json.gz", COMPLAINTS, SLICES, FLOWS,
                                                         COUNTER)["answers"]
    assert complaints == []
    assert sorted(map(json.loads, slices)) == sorted(
        [piece.thread, piece.name, piece.start_ns, piece.duration_ns, piece.depth]
        for piece in read_perfetto("out.json"))
    assert sorted(map(json.loads, flows)) == [["task_create", task, created, "task", task, began]
                                              for task, created, began in expected_flows(path)]
    names, _, counts = zip(*map(json.loads, counter))
    assert set(names) == {"threads at work"} and 1 <= max(counts) <= 2 and counts[-1] == 0
