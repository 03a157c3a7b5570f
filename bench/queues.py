"""Times simulations beside the same models in SimPy."""

import random
import tempfile
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import simpy
from sampling import run
from solve import head, row

Process = Generator[Any, Any]
LOAD = 0.8


def two_choices_in_simpy(servers: int, until: float) -> tuple[float, float]:
    """Returns the seconds for each job, and the mean response time. A store for each server is SimPy's lightest way."""
    environment, draw = simpy.Environment(), random.Random(1)
    queues = [simpy.Store(environment) for _ in range(servers)]
    lengths = [0] * servers
    responses: list[float] = []

    def serve(server: int) -> Process:
        while True:
            arrival = yield queues[server].get()
            yield environment.timeout(draw.expovariate(1))
            lengths[server] -= 1
            responses.append(environment.now - arrival)

    def arrive() -> Process:
        while True:
            yield environment.timeout(draw.expovariate(LOAD * servers))
            first, second = int(draw.random() * servers), int(draw.random() * servers)
            server = first if lengths[first] <= lengths[second] else second
            lengths[server] += 1
            queues[server].put(environment.now)

    for process in [arrive(), *map(serve, range(servers))]:
        environment.process(process)
    start = time.perf_counter()
    environment.run(until)
    return (time.perf_counter() - start) / len(responses), sum(responses) / len(responses)


def race_two_choices() -> None:
    head("Two choices, one thread", "Nanoseconds a job", "Response time", "Seconds to read and lump")
    theirs, response = min(two_choices_in_simpy(200, 1500) for _ in range(3))
    row("SimPy, 200 servers", f"{1e9 * theirs:.0f}", f"{response:.2f}", "")
    costs = []
    for servers in [200, 20_000]:
        # Two lengths of run tell the cost of events from that of reading the model.
        command = f"simulate models/two_choices.san --json --threads=1 -DN={servers} -DK=10 -Dload={LOAD} --samples=8"
        short, long = (run(f"{command} --time={until}") for until in (0.5, 4e6 / servers))
        costs.append(2 * (long.seconds - short.seconds) / long.answer["events"])
        wait = long.answer["results"]["wait"]["value"]
        row(f"peps, {servers:,} servers", f"{1e9 * costs[-1]:.0f}", f"{wait:.2f}", f"{short.seconds:.2f}")
    print(f"\n{theirs / costs[0]:.0f}x SimPy; an event costs {costs[1] / costs[0]:.2f}x as much at 20,000 servers")


def brokering_in_simpy(until: float) -> tuple[float, float]:
    """The system of models/brokering.toml. Returns as `two_choices_in_simpy` does."""
    environment, draw = simpy.Environment(), random.Random(1)
    sites = [(4, 1, 0.1), (2, 2, 0.3), (2, 1, 0)]
    queues = [simpy.Store(environment) for _ in sites]
    lots = [queue for queue, (count, speed, _) in zip(queues, sites, strict=True) for _ in range(count * speed)]
    responses: list[float] = []

    def submit(arrival: float) -> None:
        lots[int(draw.random() * len(lots))].put(arrival)

    def serve(queue: Any, speed: float, failure: float) -> Process:
        while True:
            arrival = yield queue.get()
            yield environment.timeout(draw.expovariate(speed))
            if draw.random() < failure:
                submit(arrival)
            else:
                responses.append(environment.now - arrival)

    def arrive() -> Process:
        while True:
            yield environment.timeout(draw.expovariate(6))
            submit(environment.now)

    environment.process(arrive())
    for queue, (count, speed, failure) in zip(queues, sites, strict=True):
        for _ in range(count):
            environment.process(serve(queue, speed, failure))
    start = time.perf_counter()
    environment.run(until)
    return (time.perf_counter() - start) / len(responses), sum(responses) / len(responses)


def race_brokering() -> None:
    head("Brokering", "Nanoseconds a job", "Response time", "Times as fast")
    theirs, response = min(brokering_in_simpy(40_000) for _ in range(3))
    row("SimPy", f"{1e9 * theirs:.0f}", f"{response:.2f}", "")
    for threads in [1, 2]:
        done = run(f"platform models/brokering.toml --json --threads={threads} -Djobs=500000 --samples=32")
        ours = done.seconds / (32 * 550_000)  # With the jobs that warm each run up.
        response = done.answer["results"]["response"]["value"]
        row(f"peps, --threads={threads}", f"{1e9 * ours:.0f}", f"{response:.2f}", f"{theirs / ours:.0f}")


def measure_replay() -> None:
    head("Jobs replayed under EASY", "Seconds", "Microseconds a job", "Utilisation", "Peak MiB")
    for jobs in [100_000, 300_000, 1_000_000]:
        draw, now = random.Random(1), 0.0
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "load.swf").open("w") as trace:
                for job in range(jobs):
                    now += draw.expovariate(1 / 230)
                    size, length = 1 << draw.randrange(9), 1 + int(draw.lognormvariate(7, 1.5))
                    request = int(length * draw.uniform(1, 4))
                    trace.write(f"{job} {now:.0f} -1 {length} {size} -1 -1 {size} {request} -1 1 1 1 1 1 -1 -1 -1\n")
            Path(folder, "replay.toml").write_text("policy = 'batch'\nprocessors = 1024\ntrace = 'load.swf'")
            done = run(f"platform {folder}/replay.toml --json")
        busy = done.answer["results"]["utilisation"]["value"]
        row(
            f"{jobs:,}", f"{done.seconds:.2f}", f"{1e6 * done.seconds / jobs:.2f}", f"{busy:.2f}", done.peak_bytes >> 20
        )


if __name__ == "__main__":
    measure_replay()
    race_brokering()
    race_two_choices()
