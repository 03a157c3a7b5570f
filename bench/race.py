"""Races Storm and PRISM's recorded times on the benchmark suite, and checks exported models: race.py FOLDER."""

import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from solve import ROOT, Run, best_of, head, row, solve, timed

LIMIT = 40  # Seconds for one run of Storm.
RIGHT = 1e-5  # The relative error at which its answer still counts: ten times what it is asked for.
TUNINGS = ["GMMXX", "EIGEN", "GAUSS_SEIDEL", "POWER"]
CASES = [
    ("kanban.sm", "t=2", 'R{"throughput"}=? [ S ]'),
    ("embedded.sm", "MAX_COUNT=4", 'R{"up"}=? [ F "down" ]'),
    ("kanban.sm", "t=4", 'R{"throughput"}=? [ S ]'),
    ("fms.sm", "n=5", 'R{"productivity"}=? [ S ]'),
    ("poll14.sm", "", "S=? [ s1=1 & !(s=1 & a=1) ]"),
    ("cluster.sm", "N=64", 'S=? [ "premium" ]'),
    ("tandem.sm", "c=255", 'R{"customers"}=? [ S ]'),
    ("cluster.sm", "N=64", 'P=? [ F<=100 !"minimum" ]'),
    ("kanban.sm", "t=4", 'R{"tokens_cell1"}=? [ I=20 ]'),
    ("kanban.sm", "t=4", 'R{"throughput"}=? [ F z4=t ]'),
    ("kanban.sm", "t=5", 'R{"throughput"}=? [ S ]'),
    ("poll16.sm", "", "S=? [ s1=1 & !(s=1 & a=1) ]"),
    ("mutex.san", "N=18,R=9", 'R{"busy"}=? [ S ]'),
    ("line.san", "K=50", 'R{"jobs"}=? [ S ]'),
]
# PRISM 4.10.1 with its best engine and sweep direction, in two-thread CSR products on the same chain.
PRISM = [
    ("kanban.sm", "t=6", "throughput.csl", 1400),
    ("fms.sm", "n=8", "productivity.csl", 4000),
    ("poll16.sm", "", "s1.csl", 250),
    ("cluster.sm", "N=256", "premium_steady.csl", 3500),
    ("tandem.sm", "c=1023", "customers.csl", 22000),
]
EXPORTED = {
    "central_server": "N=5",
    "cluster": "N=4",
    "kanban": "t=2",
    "line": "K=5",
    "mutex": "N=8 -DR=4",
    "philosophers": "N=6",
    "polling": "N=5",
    "queue": "K=20",
    "resource_sharing": "N=8",
    "tandem": "K=15",
    "agents": "degree=4",
    "brokering": "K=16 -Drate=2",
    "closed_ring": "M=4 -DN=10",
    "diffusion": "N=4",
    "energy": "speed=1.2",
    "first_available": "N=8",
    "long_line": "M=3 -DK=8",
    "master_workers": "N=8",
    "message_passing": "P=3",
    "mixed_network": "N=5",
    "replication": "N=4",
    "striped_files": "S=3",
    "two_choices": "N=4 -DK=4",
    "voting": "quorum=3",
    "work_stealing": "N=3",
}


def storm(setting: str, model: Path, constants: str, question: str, limit: float = LIMIT) -> Run | None:
    python = ROOT / "build/storm/bin/python"
    return timed([str(python), str(ROOT / "bench/storm.py"), setting, str(model), constants, question], limit)


def value(run: Run) -> float:
    return float(run.answer["results"]["q"]["value"])


def error(run: Run, truth: float) -> float:
    return abs(value(run) - truth) / abs(truth)


def cell(run: Run | None, truth: float) -> str:
    return f"{run.seconds:.2f} s, {run.peak_bytes >> 20} MiB, {error(run, truth):.0e}" if run else "none"


@dataclass
class Heat:
    label: str
    ours: float
    theirs: float


def export(arguments: str, model: Path) -> Path:
    command = [str(ROOT / "build/bin/peps"), "export", *arguments.split(), "--to=prism", "-o", str(model)]
    subprocess.run(command, cwd=ROOT, check=True)
    return model


def race(folder: Path, scratch: Path) -> list[Heat]:
    """A SAN model is exported first, and both tools read the export."""
    head("Model", "Property", "States", "peps", "Storm", "Storm, sound", "Storm's best right answer", "Times as fast")
    ratios, heats = [], []
    for name, given, question in CASES:
        model, constants = folder / name, given
        if name.endswith(".san"):
            model, constants = export(f"models/{name} -D{given.replace(',', ' -D')}", scratch / "model.sm"), ""
        arguments = shlex.join([str(model), f'--property="q": {question}', *[f"-D{constants}"] * bool(constants)])
        ours, reference = best_of(3, arguments), solve(f"{arguments} --tolerance=1e-8")
        assert ours is not None and reference is not None, arguments
        truth, runs = value(reference), {}
        best, seconds = "none", float(LIMIT)
        for setting in ["default", *TUNINGS, "sound"]:
            limit = seconds if setting in TUNINGS else LIMIT / 2 if setting == "sound" else LIMIT
            run = runs[setting] = storm(setting, model, constants, question, limit)
            if run is not None and error(run, truth) <= RIGHT and run.seconds < seconds:
                best, seconds = setting, run.seconds
        ratio, label = seconds / ours.seconds, f"{name} {given}".strip()
        ratios += [ratio] * (best in runs and ours.answer["states"] > 100_000)
        kind = (
            "long run"
            if re.search(r"^S|\[ S", question)
            else "at a time"
            if re.search("<=|I=", question)
            else "passage"
        )
        if best in runs:
            heats.append(Heat(f"{label}, {kind}", ours.seconds, seconds))
        row(
            label,
            f"`{question}`",
            f"{ours.answer['states']:,}",
            *(cell(run, truth) for run in (ours, runs["default"], runs["sound"])),
            f"{seconds:.2f} s, {best.lower()}" if best in runs else best,
            f"{ratio:.1f}" if best in runs else "",
        )
    print(f"\nGeometric mean over more than 100,000 states: {statistics.geometric_mean(ratios):.1f}x")
    return heats


def plot(heats: list[Heat], path: Path) -> None:
    from matplotlib.figure import Figure  # Only now, or it would count in the peak memory of each run.

    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    labels, ours, theirs = ([getattr(heat, field) for heat in heats] for field in ("label", "ours", "theirs"))
    axes.hlines(labels, ours, theirs, color="0.8", zorder=0)
    axes.scatter(ours, labels, label="peps, with its proof")
    axes.scatter(theirs, labels, marker="s", label="Storm's best right answer")
    axes.set(xscale="log", xlabel="Seconds, whole process")
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(path, dpi=110)


def race_recorded(folder: Path) -> None:
    head("Model", "States", "Seconds", "CSR ns a state", "Our CSR products", "PRISM's", "Times as fast", "Product")
    ratios, gains = [], []
    for name, constants, properties, theirs in PRISM:
        command = [str(ROOT / "build/bin/peps_bench_product"), str(folder / name), *constants.split()]
        table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        cells = next(line for line in table.splitlines() if name in line).split("|")
        csr, product = float(cells[5]), float(cells[6])
        arguments = [str(folder / name), f"--properties={folder / properties}", *[f"-D{constants}"] * bool(constants)]
        run = best_of(2, shlex.join(arguments))
        assert run is not None, name
        products = run.seconds * 1e9 / csr / run.answer["states"]
        ratios.append(theirs / products)
        gains.append(csr / product)
        states = f"{run.answer['states']:,}"
        figures = f"{run.seconds:.2f}", csr, f"{products:.0f}", theirs, f"{ratios[-1]:.1f}", f"{gains[-1]:.1f}x"
        row(f"{name} {constants}".strip(), states, *figures)
    print(
        f"\nGeometric means: {statistics.geometric_mean(ratios):.1f}x, product {statistics.geometric_mean(gains):.2f}x"
    )


def evaluated(formula: str, model: Path) -> float:
    """Arithmetic on properties, each of which Storm answers."""

    def answer(question: re.Match[str]) -> str:
        run = storm("sound", model, "", question[0])
        assert run is not None, question[0]
        return repr(value(run))

    return float(eval(re.sub(r'(R\{"\w+"\}|P)=\? \[ .*? \]', answer, formula), {}))


def check_exports(scratch: Path) -> None:
    head("Exported model", "Results", "Largest relative difference from Storm")
    for name, size in EXPORTED.items():
        arguments = f"models/{name}.san -D{size}"
        ours = solve(f"{arguments} --tolerance=1e-8")
        assert ours is not None, name
        model = export(arguments, scratch / "model.sm")
        errors = []
        for result, formula in re.findall(r'^// "(\w+)": (.*);$', model.read_text(), re.MULTILINE):
            if found := ours.answer["results"].get(result):  # That leaves out the boundaries of open ranges.
                errors.append(abs(evaluated(formula, model) / found["value"] - 1))
        row(f"{name}.san {size.replace('-D', '')}", len(errors), f"{max(errors):.0e}")


if __name__ == "__main__":
    suite = Path(sys.argv[1]).resolve()
    race_recorded(suite)
    with tempfile.TemporaryDirectory() as temporary:
        check_exports(Path(temporary))
        plot(race(suite, Path(temporary)), ROOT / "docs/race.png")
