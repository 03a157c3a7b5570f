"""Times simulations beside the same models in SimPy."""

import random
import time
from collections.abc import Generator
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


if __name__ == "__main__":
    race_two_choices()
