import json
import math

import pytest

TOGGLE = """ctmc
const double a = 1; const double b = 3;
module one
  x : bool init false;
  [up] !x -> a : (x' = true);
  [] x -> b : (x' = false);
endmodule
rewards "on" x : 2; endrewards
rewards "ups" [up] true : 1; endrewards
"""


@pytest.fixture
def solve(peps, tmp_path):
    def run(text, *arguments, status=0):
        (tmp_path / "model.sm").write_text(text, newline="")
        done = peps("solve", tmp_path / "model.sm", "--json", *arguments, status=status)
        return done.stderr if status else json.loads(done.stdout)

    return run


def on_at(t):
    return (1 - math.exp(-4 * t)) / 4


@pytest.mark.parametrize(
    ("question", "truth"),
    [
        ("S=? [ x ]", 1 / 4),
        ("P=? [ F x ]", 1),
        ("P=? [ F<=2 x ]", 1 - math.exp(-2)),
        ("P=? [ G<=2 !x ]", math.exp(-2)),
        ("P=? [ F[1,1] x ]", on_at(1)),
        ("P=? [ F[1,2] x ]", 1 - (1 - on_at(1)) * math.exp(-1)),
        ("P=? [ !x U[1,2] x ]", math.exp(-1) - math.exp(-2)),
        ('R{"on"}=? [ S ]', 1 / 2),
        ('R{"ups"}=? [ S ]', 3 / 4),
        ('R{"on"}=? [ I=1 ]', 2 * on_at(1)),
        ('R{"on"}=? [ C<=1 ]', (1 - on_at(1)) / 2),
        ('R{"ups"}=? [ F x ]', 1),
    ],
)
def test_properties_match_closed_forms(solve, question, truth):
    result = solve(TOGGLE, "--property", f'"q": {question}')["results"]["q"]
    assert abs(result["value"] - truth) <= result["error"] + 1e-15 < 1e-5


def test_renamed_copies_are_lumped(solve):
    copies = "".join(f"module m{i} = one [x = x{i}, up = up{i}] endmodule\n" for i in range(3))
    model = TOGGLE[: TOGGLE.index("rewards")] + copies
    found = solve(model, "--property", '"all": S=? [ x & x0 & x1 & x2 ]')
    assert (found["states"], found["solved_states"]) == (16, 5)
    assert found["results"]["all"]["value"] == pytest.approx(4**-4)


def test_synchronised_rates_multiply(peps):
    done = peps("solve", "models/repair.sm", "-D", "N=1", "--property", '"r": R{"repairs"}=? [ S ]', "--json")
    assert json.loads(done.stdout)["results"]["r"]["value"] == pytest.approx(2 * 0.1 / 2.1)


def test_files_as_saved_on_windows(solve, tmp_path):
    (tmp_path / "q.csl").write_text('\ufeff// Qualité\r\nconst double T;\r\n"q": P=? [ F<=T x ]\r\n', newline="")
    found = solve("\ufeff" + TOGGLE.replace("\n", "\r\n"), "--properties", tmp_path / "q.csl", "-D", "T=2")
    assert found["results"]["q"]["value"] == pytest.approx(1 - math.exp(-2))


@pytest.mark.parametrize(
    ("model", "question", "named"),
    [
        (TOGGLE.replace("ctmc", "mdp"), "S=? [ x ]", "'mdp' is not supported"),
        (TOGGLE + "system one endsystem", "S=? [ x ]", "'system' is not supported"),
        (TOGGLE, "P=? [ X x ]", "'X' is not supported"),
        (TOGGLE, "S=? [ y ]", "'y'"),
    ],
)
def test_what_is_not_read_is_named(solve, model, question, named):
    assert named in solve(model, "--property", question, status=2)


@pytest.mark.parametrize(("model", "size"), [("kanban", "t=2"), ("queue", "K=5"), ("mutex", "N=5")])
def test_an_export_has_the_same_answers(peps, solve, model, size):
    ours = json.loads(peps("solve", f"models/{model}.san", "-D", size, "--json").stdout)
    result = next(iter(ours["results"]))
    text = peps("export", f"models/{model}.san", "-D", size, "--to", "prism").stdout
    again = solve(text, "--property", f'"q": R{{"{result}"}}=? [ S ]')
    assert again["states"] == ours["states"]
    assert again["results"]["q"]["value"] == pytest.approx(ours["results"][result]["value"], rel=3e-6)


def test_an_empty_file_of_properties_is_refused(peps, tmp_path):
    (tmp_path / "q.csl").write_text("// to do\n")
    failed = peps("solve", "models/repair.sm", "--properties", tmp_path / "q.csl", status=2)
    assert "q.csl" in failed.stderr and "no property" in failed.stderr


FLIP = "module a x : bool; [] !x -> {up} : (x' = true); [{action}] x -> 1 : (x' = false); endmodule\n"


@pytest.mark.parametrize(
    ("model", "question", "truth"),
    [
        (
            "formula r = x ? 9 : 3;" + FLIP.format(up="r", action="") + "module b = a [x=y] endmodule"
            " module c = b [y=z] endmodule",
            "S=? [ z & !x ]",
            3 / 16,
        ),
        (
            "formula reset = true;" + FLIP.format(up=1, action="reset") + "module b = a [x=y] endmodule",
            "S=? [ x & y ]",
            0.4,
        ),
        (FLIP.format(up="min(1, 9)", action="") + "module b = a [x=y, min=max] endmodule", "S=? [ y ]", 0.9),
        (FLIP.format(up="mod(3, 2)", action="") + "module b = a [x=y, mod=pow] endmodule", "S=? [ y ]", 0.9),
        ("rate r = 3; prob p = 1;" + FLIP.format(up="r * p", action=""), "S=? [ x ]", 0.75),
        ("const double q0 = 7;" + FLIP.format(up=3, action=""), '"q0": S=? [ x ]; "q": 100 * "q0" + q0', 82),
        (FLIP.format(up="(2^3)^2 + 2^(1^2)", action=""), "S=? [ !x ]", 1 / 67),
        (FLIP.format(up=1, action=""), "P=? [ G !x ]", 0),
        (FLIP.format(up=1, action=""), "P=? [ G<=20 !x ]", math.exp(-20)),
    ],
)
def test_names_mean_what_they_mean_in_prism(solve, model, question, truth):
    *_, result = solve("ctmc " + model, "--property", question)["results"].values()
    assert abs(result["value"] - truth) <= result["error"] + 1e-15 * truth <= 1.01e-6 * truth


@pytest.mark.parametrize(
    ("model", "question", "named"),
    [
        (
            "formula s = 1; formula f = 9;" + FLIP.format(up="s", action="") + "module b = a [x=y, s=f] endmodule",
            "",
            "'s'",
        ),
        (
            "const s = 1; formula f = 9;" + FLIP.format(up="s", action="") + "module b = a [x=y, s=f] endmodule",
            "",
            "'f'",
        ),
        (FLIP.format(up="min(1, 2)", action="") + "module b = a [x=y, min=abs] endmodule", "", "no function 'abs'"),
        (FLIP.format(up="2^3^2", action=""), "", "which is 64, and a^(b^c), which is 512"),
        ("const k = 1;" + FLIP.format(up=1, action=""), '2 * "k"', 'no label or earlier result "k"'),
        (FLIP.format(up=1, action="") + 'rewards "r" x : 1; endrewards ' * 2, "", "already a reward structure"),
    ],
)
def test_what_has_no_one_meaning_is_refused(solve, model, question, named):
    assert named in solve("ctmc " + model, "--property", question or "S=? [ x ]", status=2)
