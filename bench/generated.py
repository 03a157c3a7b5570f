"""Inputs of any size, as a heavy user's scripts would write them. Each gives a file's ending and its text."""

import json
import random
from collections.abc import Iterable

File = tuple[str, str]


def san(events: Iterable[str], automata: Iterable[str], results: Iterable[str], identifiers: str = "") -> File:
    parts = ["dialect modern; identifiers rate = 1;", identifiers, "events", *events, "network n (continuous)"]
    return ".san", "\n".join([*parts, *automata, "results", *results])


def queue(size: int, results: Iterable[str] = ("length = st Q;",), serve: str = "1.25") -> File:
    events = ["loc come (rate);", f"loc go ({serve});"]
    return san(events, [f"aut Q stt n[0..{size}] to (++) come to (--) go"], results)


def ring(size: int, slowed: str = "1") -> File:
    """One token goes round unlike automata."""
    events = [f"syn pass{i} ((1 + {i} / {size}) * slowed);" for i in range(size)]
    arcs = [(f"stt free to (held) pass{(i - 1) % size}", f"stt held to (free) pass{i}") for i in range(size)]
    automata = [f"aut A{i} " + " ".join(pair if i else reversed(pair)) for i, pair in enumerate(arcs)]
    return san(events, automata, ["first = st A0 == held;"], f"slowed = {slowed};")


def ring_read_whole(size: int) -> File:
    return ring(size, "1 / (1 + " + " + ".join(f"{1 + i % 7} * (st A{i} == held)" for i in range(size)) + ")")


def random_arcs(size: int) -> list[tuple[int, int, float]]:
    chance = random.Random(1)
    states = size // 5
    return [
        (source, chance.randrange(states) if i else (source + 1) % states, round(chance.uniform(0.5, 2), 3))
        for source in range(states)
        for i in range(5)
    ]


def arcs(size: int) -> File:
    """An event for each."""
    listed = random_arcs(size)
    lines = [("" if i % 5 else f"stt s{a} ") + f"to (s{b}) e{i}" for i, (a, b, _) in enumerate(listed)]
    return san([f"loc e{i} ({arc[2]});" for i, arc in enumerate(listed)], ["aut A", *lines], ["low = st A < 100;"])


def commands(size: int) -> File:
    lines = [f"[] s = {a} -> {rate} : (s' = {b});" for a, b, rate in random_arcs(size)]
    head = ["ctmc", "module A", f"s : [0..{size // 5 - 1}];"]
    return ".sm", "\n".join([*head, *lines, "endmodule", "rewards s < 100 : 1; endrewards"])


def long_rate(size: int) -> File:
    return queue(1000, serve="1.25 + " + " + ".join(f"{1 / size} * (st Q > {i % 997})" for i in range(size)))


def family(size: int) -> File:
    """An event for each state."""
    events = [f"loc come[0..{size}] (1);", "loc go (1.25);"]
    return san(events, [f"aut Q stt n[0..{size}] to (++) come[sts] to (--) go"], ["flow = throughput(come);"])


def two_queues(results: Iterable[str]) -> File:
    events = ["loc come (rate);", "syn move (1.1);", "loc go (1.2);"]
    automata = ["aut A stt n[0..99] to (++) come to (--) move", "aut B stt n[0..99] to (++) move to (--) go"]
    return san(events, automata, results)


def means(size: int) -> File:
    return two_queues(f"r{i} = st A == {i % 50} && st B <= {i // 50};" for i in range(size))


def passages(size: int) -> File:
    return queue(size, [f"r{i} = time_to(st Q == {i + 1});" for i in range(size)], serve="1")


def small(_: int) -> File:
    return queue(100)


def classes(size: int) -> File:
    """Closed ones, of two states each."""
    choice = f"aut A stt start to (chosen[1..{size}]) pick stt chosen[1..{size}] to (==) flip"
    return san(
        ["loc pick (1);", "syn flip (1 + st A);"],
        [choice, "aut B stt a to (b) flip stt b to (a) flip"],
        ["b = st B * st A;"],
    )


def parents_of(size: int) -> list[list[int]]:
    chance = random.Random(1)
    return [sorted({chance.randrange(max(0, i - 200), i) for _ in range(3 if i else 0)}) for i in range(size)]


def task_table(size: int) -> File:
    rows = [f"t{i},{1 + i % 9},{' '.join(f't{p}' for p in parents)}" for i, parents in enumerate(parents_of(size))]
    return ".csv", "\n".join(["task,duration,predecessors", *rows])


def fork_join(size: int) -> File:
    """In WfFormat, with a file on every dependency."""
    middle = [f"t{i}" for i in range(size)]
    tasks = [{"id": name, "parents": ["fork"], "inputFiles": ["in"], "outputFiles": [name]} for name in middle]
    tasks += [{"id": "fork", "outputFiles": ["in"]}, {"id": "join", "parents": middle, "inputFiles": middle}]
    runs = [{"id": task["id"], "runtimeInSeconds": 1 + i % 9} for i, task in enumerate(tasks)]
    return ".json", json.dumps({"workflow": {"specification": {"tasks": tasks}, "execution": {"tasks": runs}}})


def stealing(size: int) -> File:
    return ".toml", f'policy = "work-stealing"\nprocessors = {size}\nlatency = 3\nwork = {500 * size}'


def conservative(size: int) -> File:
    keys = (
        f'processors = {size}\nrate = {size / 12}\nruntime = "exponential(mean=1)"\nsizes = [1, 2, 8, 24]\njobs = 20000'
    )
    return ".toml", f'policy = "batch"\nbackfilling = "conservative"\noverestimate = 3\n{keys}'


def sites(size: int) -> File:
    tables = [f"[[sites]]\nprocessors = {1 + i % 4}" for i in range(size)]
    return ".toml", "\n".join(['policy = "brokering"', f"rate = {size}", *tables])


def moldable(size: int) -> File:
    tables = [f"[[tasks]]\nwork = {10 + i * 37 % 400}\nserial = {i % 10 / 40}" for i in range(size)]
    return ".toml", "\n".join(['policy = "moldable"', "processors = 256", *tables])
