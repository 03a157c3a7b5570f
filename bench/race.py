"""Races Storm on the models of PRISM's benchmark suite, and checks exported models with it: race.py FOLDER."""

import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from solve import ROOT, Run, best_of, head, row, solve, timed

LIMIT = 15  # Seconds for one run of Storm.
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


def race(folder: Path) -> None:
    head("Model", "Property", "States", "peps", "Storm", "Storm, sound", "Storm's best right answer", "Times as fast")
    ratios = []
    for name, constants, question in CASES:
        arguments = shlex.join(
            [str(folder / name), f'--property="q": {question}', *[f"-D{constants}"] * bool(constants)]
        )
        ours, reference = best_of(3, arguments), solve(f"{arguments} --tolerance=1e-8")
        assert ours is not None and reference is not None, arguments
        truth, runs = value(reference), {}
        best, seconds = "none", float(LIMIT)
        for setting in ["default", "sound", *TUNINGS]:
            run = runs[setting] = storm(
                setting, folder / name, constants, question, seconds if setting in TUNINGS else LIMIT
            )
            if run is not None and error(run, truth) <= RIGHT and run.seconds < seconds:
                best, seconds = setting, run.seconds
        ratio = seconds / ours.seconds
        ratios += [ratio] * (ours.answer["states"] > 100_000)
        row(
            f"{name} {constants}".strip(),
            f"`{question}`",
            f"{ours.answer['states']:,}",
            *(cell(run, truth) for run in (ours, runs["default"], runs["sound"])),
            f"{seconds:.2f} s, {best.lower()}" if best in runs else best,
            f"{ratio:.1f}" if best in runs else f"over {ratio:.0f}",
        )
    print(f"\nGeometric mean over more than 100,000 states: {statistics.geometric_mean(ratios):.1f}x")


def check_exports() -> None:
    head("Exported model", "Results", "Largest relative difference from Storm")
    for name, size in EXPORTED.items():
        arguments = f"models/{name}.san -D{size}"
        ours = solve(f"{arguments} --tolerance=1e-8")
        assert ours is not None, name
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder) / "model.sm"
            export = [str(ROOT / "build/bin/peps"), "export", *arguments.split(), "--to=prism", "-o", str(model)]
            subprocess.run(export, cwd=ROOT, check=True)
            errors = []
            for result, found in ours.answer["results"].items():
                if f'rewards "{result}"' in model.read_text():
                    run = storm("sound", model, "", f'R{{"{result}"}}=? [ S ]')
                    assert run is not None, (name, result)
                    errors.append(error(run, found["value"]))
        row(f"{name}.san {size.replace('-D', '')}", len(errors), f"{max(errors):.0e}")


if __name__ == "__main__":
    check_exports()
    race(Path(sys.argv[1]).resolve())
