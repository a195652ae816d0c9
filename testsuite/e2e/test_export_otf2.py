"""OTF2's team, task and lock events, replayed as an analyser would from what otf2-print shows."""

import collections
import re

import pytest

from export_readers import export, otf2_print
from harness import CLANG_14, build, count, info, processes, trace

PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def without_names(text):
    return re.sub(r'".*?" <', "<", text)


def read_teams(text):
    """Each communicator's locations, by index in the team."""
    groups = {number: re.findall(r"\(<(\d+)>\)", members) for number, members in
              re.findall(r"^GROUP +(\d+) .*COMM_GROUP.*Members?:(.*)", text, re.M)}
    return {number: groups[group] for number, group in
            re.findall(r"^COMM +(\d+) .*?Group: <(\d+)>", text, re.M)}


class Replay:
    """One method for each event, which gets its location and the numbers in its line."""

    def __init__(self, anchor):
        definitions = without_names(otf2_print("-G", anchor))
        self.teams = read_teams(definitions)
        self.processes = dict(re.findall(r"^LOCATION +(\d+) .*Group: <(\d+)>", definitions, re.M))
        self.counts = collections.Counter()
        self.forks = collections.defaultdict(list)
        self.parts = collections.defaultdict(list)  # the team, and the task that it interrupted
        self.running = {}
        self.calls = collections.defaultdict(list)  # by location and task
        self.entries = collections.defaultdict(collections.Counter)
        self.created, self.started, self.completed = set(), set(), set()
        self.turns = collections.defaultdict(dict)

        for event, location, time_ns, rest in re.findall(r"^([A-Z_]+) +(\d+) +(\d+) (.*)",
                                                         without_names(otf2_print(anchor)), re.M):
            if event != "MEASUREMENT_ON_OFF":
                self.now_ns = int(time_ns)
                self.counts[event.removeprefix("THREAD_")] += 1
                getattr(self, event.lower())(location, *re.findall(r"\d+", rest))
        self.check_ending()

    def check_ending(self):
        for still_open in (self.forks, self.parts, self.calls):
            assert not any(still_open.values())
        for team, members in self.teams.items():
            assert len({self.entries[team][location] for location in members}) == 1
        assert self.completed <= self.started <= self.created
        for turns in self.turns.values():
            assert sorted(turns) == list(range(1, len(turns) + 1))
            times = [time_ns for order in sorted(turns) for time_ns in turns[order]]
            assert len(times) == 2 * len(turns) and times == sorted(times)

    def enter(self, location, region):
        self.calls[location, self.running.get(location)].append(region)

    def leave(self, location, region):
        assert self.calls[location, self.running.get(location)].pop() == region

    def thread_fork(self, location, _model, size):
        self.forks[location].append(int(size))

    def thread_join(self, location, _model):
        self.forks[location].pop()

    def thread_team_begin(self, location, team):
        members = self.teams[team]
        assert members.index(location) > 0 or self.forks[location][-1] == len(members)
        self.entries[team][location] += 1
        self.parts[location].append((team, self.running.get(location)))
        self.running[location] = None

    def thread_team_end(self, location, team):
        assert self.running[location] is None
        entered, self.running[location] = self.parts[location].pop()
        assert entered == team

    def task(self, location, team, index, creator, generation):
        assert team == self.parts[location][-1][0] and self.teams[team][int(index)] == creator
        assert generation != "0" or creator == location
        return None if generation == "0" else (team, creator, generation)

    def thread_task_create(self, location, *name):
        task = self.task(location, *name)
        assert task[1] == location and task not in self.created
        self.created.add(task)

    def thread_task_switch(self, location, *name):
        self.running[location] = self.task(location, *name)
        self.started |= {self.running[location]} - {None}

    def thread_task_complete(self, location, *name):
        task = self.task(location, *name)
        assert task == self.running[location] and task not in self.completed
        assert not self.calls[location, task]
        self.completed.add(task)

    def thread_acquire_lock(self, location, _model, lock, order):
        turns = self.turns[self.processes[location], lock]
        assert turns.setdefault(int(order), [self.now_ns]) == [self.now_ns]

    def thread_release_lock(self, location, _model, lock, order):
        self.turns[self.processes[location], lock][int(order)].append(self.now_ns)


def replay(path, *options):
    export("otf2", "out.otf2", *options, path)
    return Replay("out.otf2")


def assert_complete(result, *traced):
    def total(*kinds):
        return sum(count(process, kind) for process in traced for kind in kinds)

    assert result.counts["FORK"] == sum(process["regions"] for process in traced)
    assert result.counts["TEAM_BEGIN"] == total("parallel")
    assert result.counts["ACQUIRE_LOCK"] == total("critical", "lock")
    assert len(result.started) == total("task")


@pytest.fixture(scope="module")
def program():
    return build("exported.c", CLANG_14, api=True)


def test_every_region_lock_and_task(program):
    path = trace(program, 200, env=PASSIVE).trace
    result = replay(path)
    assert_complete(result, info(path))
    assert result.teams == {"0": ["0", str(1 << 32)]}
    assert len(result.completed) == 200
    assert sorted(map(len, result.turns.values())) == [200, 1600]


def test_ranks_have_teams_of_their_own(program):
    for rank in range(2):
        trace(program, 3, output="ranks", env={"OMPI_COMM_WORLD_RANK": rank, "PMIX_NAMESPACE": "a",
                                               "OMPI_COMM_WORLD_SIZE": 2})
    result = replay("ranks")
    assert_complete(result, *processes("ranks"))
    assert result.teams == {"0": ["0", str(1 << 32)], "1": ["1", str(1 << 32 | 1)]}


@pytest.mark.parametrize("name, argument", [
    ("odd_tasks", "untied"), ("odd_tasks", "detached"), ("nesting", "dependent_waits")])
def test_tasks_that_move_and_nest(name, argument):
    path = trace(build(f"hazards/{name}.c"), argument, env=PASSIVE).trace
    assert_complete(replay(path), info(path))


def test_nested_teams():
    path = trace(build("hazards/nesting.c"), "active", env=PASSIVE).trace
    result = replay(path)
    assert_complete(result, info(path))
    assert len(result.teams) >= 7


def test_a_thinned_trace_is_consistent(program):
    path = trace(program, 2000, env={"OMPTLOG_MAX_RECORDS": "5K", **PASSIVE}).trace
    assert info(path)["dropped"] and replay(path).counts["ACQUIRE_LOCK"] > 0


def test_any_stretch_is_consistent(program):
    path = trace(program, 20, env=PASSIVE).trace
    export("otf2", "all.otf2", path)
    times = re.findall(r"^THREAD_\w+ +\d+ +(\d+)", otf2_print("all.otf2"), re.M)
    for first in range(0, 60, 3):
        result = replay(path, "--from", f"{times[first]}ns", "--to", f"{times[7 * first + 99]}ns")
        assert result.counts["FORK"] > 0
