"""Reads each export back with a reader that is not ours: Python's own modules, and otf2-print."""

import collections
import contextlib
import csv
import dataclasses
import decimal
import json
import re
import sqlite3

from harness import execute, omptlog

TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
FORMATS = ("perfetto", "otf2", "sqlite", "csv")


def export(format, output, *arguments, **options):
    return omptlog("export", "--format", format, "-o", output, *arguments, **options)


@dataclasses.dataclass
class Slice:
    process: str
    thread: str
    name: str
    start_ns: int
    details: dict
    duration_ns: int = 0


def nest(events):
    """Pairs (time, slice or None for an end, name) of one thread, which must nest."""
    stack, slices, now = [], [], 0
    for time_ns, begun, name in events:
        assert time_ns >= now
        now = time_ns
        if begun:
            stack.append(begun)
            slices.append(begun)
        else:
            ended = stack.pop()
            assert name == ended.name
            ended.duration_ns = time_ns - ended.start_ns
    assert not stack
    return slices


def read_perfetto(path):
    with open(path, encoding="utf-8") as file:
        events = json.load(file, parse_float=decimal.Decimal)["traceEvents"]
    processes, threads, tracks = {}, {}, collections.defaultdict(list)
    for event in events:
        pid, tid, time_ns = event["pid"], event["tid"], int(event["ts"] * 1000)
        assert event.keys() >= {"name", "cat"}, "Chrome's DevTools need both"
        if event["ph"] == "M" and event["name"] == "process_name":
            processes[pid] = event["args"]["name"]
        elif event["ph"] == "M" and event["name"] == "thread_name":
            assert tid > 0 and tid not in threads
            threads[tid] = event["args"]["name"]
        elif event["ph"] in "BI":
            details = {"kind": event["cat"], **event.get("args", {})}
            begun = Slice(processes[pid], threads[tid], event["name"], time_ns, details)
            tracks[tid].append((time_ns, begun, None))
        if event["ph"] in "EI":
            tracks[tid].append((time_ns, None, event["name"]))
    return [piece for track in tracks.values() for piece in nest(track)]


def otf2_print(*arguments):
    result = execute("otf2-print", "--warnings-as-errors", *arguments)
    assert result.stderr == ""
    assert "INVALID" not in result.stdout
    result.stdout.encode("utf-8")
    return result.stdout


def read_otf2(anchor):
    def definitions(word, pattern):
        found = re.findall(rf'^{word} +(\d+) +Name: "(.*?)" <\d+>{pattern}', text, re.M | re.S)
        return {number: rest for number, *rest in found}

    text = otf2_print("-G", anchor)
    groups = definitions("LOCATION_GROUP", ", Type: PROCESS")
    locations = definitions("LOCATION", r', Type: CPU_THREAD, # Events: (\d+), Group: .*? <(\d+)>')
    regions = definitions("REGION", r' \(Aka.*?Descr\.: "(.*?)" <\d+>, Role: (\w+), '
                          r'Paradigm: "?(\w+).*?File: "(.*?)" <\d+>, Begin: (\d+)')
    tracks = collections.defaultdict(list)
    pattern = (r'^(ENTER|LEAVE) +(\d+) +(\d+) +Region: ".*?" <(\d+)>$'
               r'(?:\n +ADDITIONAL ATTRIBUTES: ([^\n]*))?')
    for edge, location, time_ns, region, attributes in re.findall(pattern, otf2_print(anchor),
                                                                  re.M | re.S):
        thread, _, group = locations[location]
        name, description, role, paradigm, file, line = regions[region]
        details = {key: int(value)
                   for key, value in re.findall(r'"(\w+)" <\d+>; INT64; (-?\d+)', attributes)}
        details.update(description=description, role=role, paradigm=paradigm, file=file,
                       line=int(line))
        begun = Slice(groups[group][0], thread, name, int(time_ns), details)
        tracks[location].append((int(time_ns), begun if edge == "ENTER" else None, name))
    return [piece for track in tracks.values() for piece in nest(track)]


def read_csv(path):
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, strict=True))
    assert all(None not in row and None not in row.values() for row in rows)
    return rows


def query(path, sql, *parameters):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def assert_sound(path):
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert query(path, "PRAGMA foreign_key_check") == []
