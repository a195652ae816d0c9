"""Reads `omptlog dump`, for tests that need more than counts."""

import collections
import re

import harness

Event = collections.namedtuple("Event", "time thread edge kind line text")
LINE = re.compile(r"\s*([\d.]+)  (.+?)  +(begin|end|event|\w+) +(\w+) ?(.*)")


def events(path, kind=None, edge=None):
    """The events of a trace of one process, which must read without a warning."""
    result = harness.omptlog("dump", path)
    assert result.stderr == "" or "truncated" in result.stderr
    found = []
    for text in result.stdout.splitlines():
        time, thread, found_edge, found_kind, rest = LINE.match(text).groups()
        line = re.search(r"\.\w+:(\d+)", rest)
        if kind in (None, found_kind) and edge in (None, found_edge):
            found.append(Event(float(time), thread, found_edge, found_kind,
                               line and int(line[1]), rest))
    return found


def field(event, name):
    return re.search(rf"\b{name}=(\S+)", event.text)[1]


def left_open(path):
    """The kinds of the spans that no record ended, sorted."""
    return sorted(event.kind for event in events(path, edge="end") if "never ended" in event.text)


def region_ends(path):
    """For each region, in the order of their ends, when each member's part ended."""
    ends, inside = collections.defaultdict(list), collections.defaultdict(list)
    for event in events(path, "parallel"):
        if event.edge == "begin":
            inside[event.thread].append(field(event, "region"))
        else:
            ends[inside[event.thread].pop()].append(event.time)
    return list(ends.values())
