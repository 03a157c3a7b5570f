"""Times perfect sampling beside a sampler written for one model, and simulation as the model grows."""

import shlex

from solve import ROOT, Run, head, row, timed


def run(arguments: str, program: str = "peps") -> Run:
    done = timed([str(ROOT / "build/bin" / program), *shlex.split(arguments)], 600)
    assert done is not None, arguments
    return done


def measure_sampling() -> None:
    samples = 20_480
    head(f"long_line.san, {samples:,} samples", "Seconds", "Peak MiB", "Times as fast as the row above")
    command = f"sample models/long_line.san --json --samples={samples}"
    before = None
    for label, done in [
        ("By hand, one thread", run(str(samples), "peps_bench_line")),
        ("peps, one thread", run(f"{command} --threads=1")),
        ("peps, two threads", run(f"{command} --threads=2")),
    ]:
        row(label, f"{done.seconds:.2f}", done.peak_bytes >> 20, f"{before / done.seconds:.2f}" if before else "")
        before = done.seconds
    closed = run("sample models/closed_ring.san --json --samples=4000")
    print(f"\nclosed_ring.san, 4,000 samples: {closed.seconds:.1f} s, {closed.answer['results']}")


def measure_simulation() -> None:
    head("Queues in long_line.san", "Nanoseconds an event, one thread")
    for queues in [20, 200, 2_000, 20_000]:
        # A line fills from its head, so events are counted at two lengths of run to leave out reading the model.
        command = f"simulate models/long_line.san --json --threads=1 -DM={queues} --samples=2"
        short, long = (run(f"{command} --time={time}").answer for time in (1, max(5000, 1e7 / queues)))
        row(f"{queues:,}", f"{1e9 * (long['seconds'] - short['seconds']) / long['events']:.0f}")


if __name__ == "__main__":
    measure_sampling()
    measure_simulation()
