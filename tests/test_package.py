import json
import math
import os
import pickle
import signal
import threading
import time
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest
import scipy.sparse

from peps import InputError, LimitError, ModelWarning, _options, examples, load, parse, plot_sweep, solve_generator

MACHINES = """dialect modern; identifiers N = 3; a = 1;
events loc fail (a); loc mend (3);
network n (continuous) aut M[1..N] stt up to (down) fail stt down to (up) mend
aut Q stt n[0..1] to (++) fail to (--) mend
results down = nb down;"""


def test_a_solution_maps_names_to_values_with_bounds():
    solution = examples.load("queue", K=2, params={"lambda": 2}, results={"idle": "st Q == 0"}).solve()
    assert abs(solution["idle"].value - 1 / 3) <= solution["idle"].error < 1e-7
    assert solution.to_pandas().loc["length", "value"] == pytest.approx(1)
    assert float(solution["full"]) == pytest.approx(1 / 3)
    with pytest.raises(KeyError, match="did you mean 'length'"):
        solution["lenght"]


def test_times_give_a_solution_each():
    model = parse(MACHINES)
    course = model.solve(time=np.array([0, 0.5]))
    down = 3 * (1 - math.exp(-2)) / 4
    assert list(course["down"].value) == pytest.approx([0, down])
    assert course.to_pandas().down[1] == course[1]["down"].value == pytest.approx(model.solve(0.5)["down"].value)
    assert course[1].marginal("Q")["n[1]"] == pytest.approx(down / 3)


def test_the_distribution_is_a_view_over_named_states():
    solution = parse(MACHINES, N=2).solve()
    assert np.shares_memory(solution.distribution, solution.distribution)
    assert not solution.distribution.flags.writeable
    assert list(solution.states) == ["nb [M] up", "nb [M] down", "Q"]
    assert solution.distribution @ solution.states["nb [M] down"] == pytest.approx(0.5)
    assert list(parse(MACHINES, N=2).solve(lumping=False).states.iloc[3]) == ["up", "down", "n[1]"]


def test_marginals_of_counts_single_replicas_and_pairs():
    solution = parse(MACHINES).solve()
    assert list(solution.marginal("nb [M] down")) == pytest.approx([27 / 64, 27 / 64, 9 / 64, 1 / 64])
    assert solution.marginal("Q", "nb [M] up")["n[1]", 3] == pytest.approx(27 / 256)
    assert solution.marginal("M[1]", "M[3]").unstack().loc["down", "up"] == pytest.approx(3 / 16)
    with pytest.raises(KeyError, match="did you mean 'Q'"):
        solution.marginal("q")


def test_the_generator_as_a_matrix_and_an_operator():
    assert examples.load("queue", K=2).generator().toarray().tolist() == [[-1, 1, 0], [2, -3, 1], [0, 2, -2]]
    model = examples.load("central_server", N=30)
    matrix, operator = model.generator(), model.operator()
    x = np.random.default_rng(1).random(matrix.shape[0])
    assert np.allclose(operator @ x, matrix @ x) and np.allclose(operator.T @ (1j * x), 1j * x @ matrix)
    assert abs(model.solve().distribution @ matrix).sum() < 1e-7


def test_a_scipy_generator_is_solved_and_certified():
    rates = scipy.sparse.diags_array([np.full(49, 1.0), np.full(49, 2.0)], offsets=[1, -1])
    solution = solve_generator(rates, {"last": np.arange(50) == 49})
    assert abs(solution["last"].value - 1 / (2**50 - 1)) <= solution["last"].error < 1e-21
    assert abs(solution.distribution - 0.5 ** np.arange(1, 51)).sum() / 2 <= solution.distribution_error + 1e-15
    with pytest.warns(ModelWarning):
        reducible = solve_generator([[0, 0, 0, 0], [1, -4, 3, 0], [0, 0, 0, 0], [1, 0, 0, -1]], start=1)
    assert list(reducible.distribution) == pytest.approx([0.25, 0, 0.75, 0])
    for bad, says in [([[-1, 2], [1, -2]], "transpose"), ([[0, -1], [1, 0]], "no rate"), ([[0, 1, 1]], "square")]:
        with pytest.raises(InputError, match=says):
            solve_generator(bad)


def test_derivatives_agree_with_the_command_line_and_a_closed_form(peps):
    solution = examples.load("queue", K=1).solve(sensitivity=True)
    assert dict(solution.sensitivities.loc["full"]) == pytest.approx({"lambda": 2 / 9, "mu": -1 / 9})
    line = json.loads(peps("solve", "models/queue.san", "-DK=1", "--sensitivity", "--json").stdout)
    assert line["results"]["full"]["derivatives"] == solution["full"].derivatives
    assert examples.load("queue", K=1).sweep(mu=[1], sensitivity=True)["d(full)/d(mu)"][0] == pytest.approx(-1 / 4)


def test_errors_are_typed_and_name_their_cause(tmp_path):
    file = tmp_path / "modèle.san"
    file.write_bytes(MACHINES.replace("(3);", "(b); // caf\xe9").encode("latin-1"))
    with pytest.raises(InputError, match=r"modèle.san:2:\d+: error: 'b' is not defined"):
        load(file).solve()
    with pytest.raises(LimitError, match=r"limit is 1 MiB\n  sample\(\) and") as raised:
        load("models/kanban.san").solve(memory="1M")
    assert type(pickle.loads(pickle.dumps(raised.value))) is LimitError
    with pytest.raises(InputError, match="sweep"):
        parse(MACHINES, N=[1, 2]).solve()


def test_check_gives_the_findings():
    findings = parse(MACHINES, a=0).check()
    assert (findings["deadlocks"], findings["dead_events"]) == (1, ["fail", "mend"])
    assert "Events that never fire" in repr(findings)


def test_models_and_solutions_pickle():
    solution = parse(MACHINES, N=4).solve(distribution=True)
    copy = pickle.loads(pickle.dumps(solution))
    assert dict(copy) == dict(solution)
    assert copy.model.parameters == {"N": 4, "a": 1}
    assert list(copy.distribution) == list(solution.distribution)


def test_ctrl_c_stops_a_solve_that_let_other_threads_run(monkeypatch):
    started = threading.Event()
    monkeypatch.setattr(_options.Bar, "show", lambda *_: started.set())
    threading.Thread(target=lambda: started.wait(60) and os.kill(os.getpid(), signal.SIGINT)).start()
    model = examples.load("kanban", t=5)
    with pytest.raises(KeyboardInterrupt):
        model.solve(method="power", threads=1)
    assert model.with_parameters(t=1).solve()["flow"].value == pytest.approx(0.0925846346333826)


def test_a_long_call_shows_a_bar(monkeypatch, capsys):
    clock = iter(range(0, 10**6, 2))
    monkeypatch.setattr(_options, "time", type("Fast", (), {"monotonic": lambda: time.monotonic() + next(clock)}))
    examples.load("queue").sweep(K=[1, 2, 3], progress=True)
    assert "3/3" in capsys.readouterr().err


def test_plots_draw_on_the_axes_given():
    model = examples.load("line", K=20)
    solution = model.solve()
    for draw, count in [
        (lambda ax: solution.plot_marginal("A", ax=ax), lambda ax: len(ax.patches) == 21),
        (lambda ax: solution.plot_marginal("A", "B", ax=ax), lambda ax: ax.images[0].get_size() == (21, 21)),
        (lambda ax: solution.plot_convergence(ax=ax), lambda ax: len(ax.lines) == 2),
        (lambda ax: model.solve([1, 2]).plot(ax=ax), lambda ax: len(ax.lines) == 2),
        (
            lambda ax: plot_sweep(model.sweep(K=[1, 2], slow=[1, 2, 3]), "K", "jobs", ax=ax),
            lambda ax: len(ax.lines) == 3,
        ),
    ]:
        ax = plt.figure().subplots()
        assert draw(ax) is ax and count(ax)
    plt.close("all")


def test_notebook_pictures_keep_text_as_text():
    model = parse(MACHINES, params={"a": "1 < 2"})
    assert "a=1 &lt; 2" in model.solve()._repr_html_()
    texts = [node.text for node in ElementTree.fromstring(model._repr_svg_()).iter() if node.tag.endswith("text")]
    assert {"M[1], the first of 3", "up", "down", "fail", "mend", "n[1]"} <= set(texts)


def test_arrays_come_from_numpy():
    model = parse(
        """dialect modern; identifiers wear = {1};
        events loc fail (wear[at]); loc mend (1);
        network m (continuous) aut M[1..size(wear)] stt up to (down) fail stt down to (up) mend
        results working = nb up;""",
        wear=np.array([1.0, 3.0]),
    )
    assert model.solve()["working"].value == pytest.approx(0.75)
    assert list(model.sweep(wear=np.array([[1, 1, 1], [0, 3, 3]]))["working"]) == pytest.approx([1.5, 1.5])


def test_a_first_passage_is_plotted_and_phases_are_fitted():
    text = (
        "events loc end after {}; network n (continuous) aut A stt on to (off) end stt off results t = time_to(st A);"
    )
    times, chances = parse(text.format("erlang(k=2, mean=2)")).first_passage("st A == off").plot().lines[0].get_data()
    assert chances == pytest.approx(1 - (1 + times) * np.exp(-times), abs=1e-6)
    assert chances[-1] == pytest.approx(0.999)
    fixed = parse(text.format("2"), results={"p": "quantile(time_to(st A), 0.9)"})
    found = fixed.solve(phases=8)["p"]
    assert np.isnan(found.error)
    assert found.value + found.change == pytest.approx(fixed.solve(phases=16)["p"].value)
    assert fixed.sweep(phases=8)["p_change"][0] == found.change


def test_a_result_is_a_number_and_keywords_reach_the_model():
    full = examples.load("queue").solve(K=1, lambda_=2)["full"]
    assert (100 * full, f"{full:.0%}", full < 0.6) == (pytest.approx(50), "50%", True)
    assert pickle.loads(pickle.dumps(full)).error == full.error > 0
    assert examples.load("queue").simulate("10", K=1, samples=100).time == 10


def test_a_sweep_warns_of_failures_and_a_time_with_no_value_is_a_gap():
    queue = examples.load("queue", K=1, results={"wait": "mean(st Q) / throughput(serve)"})
    with pytest.warns(ModelWarning) as said:
        table = queue.sweep(mu=[-1, 2], time=[0, 1])
    assert list(table.wait.isna()) == [True, True, True, False]
    assert "no value at time 0" in str(said[0].message) and "2 of the 4 rows" in str(said[1].message)


def test_a_plot_suits_its_numbers():
    ax = plot_sweep(examples.load("queue").sweep(K=range(2, 40, 9)), "K", "full")
    assert ax.get_yscale() == "log" and all(tick == round(tick) for tick in ax.get_xticks())
    assert len(examples.load("queue", K=500).solve().plot_marginal("Q").patches) == 15
    plt.close("all")


def test_a_trailing_underscore_is_dropped_only_from_keywords():
    text = (examples.path("queue")).read_text().replace("lambda", "lambda_")
    assert parse(text, params={"lambda_": 2, "K": 1}).solve()["full"] == pytest.approx(0.5)
    assert plot_sweep(examples.load("queue").sweep(lambda_=[1, 2]), "lambda_", "full").get_xlabel() == "lambda"
