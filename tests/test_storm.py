"""Storm reads the same PRISM text, and our exports, and must give the same answers."""

import os
import re

import pytest
import stormpy
from random_prism import random_program
from stormpy import developer

import peps

PROGRAMS = int(os.environ.get("PEPS_RANDOM_PROGRAMS", "60"))
SHARES = 4
STIFF = 1e5  # Synchronised rates multiply. With an exit rate above this, a question about a time takes minutes.
TIMED = re.compile(r"[UCF](<=|\[)")

pytestmark = pytest.mark.filterwarnings("ignore::peps.ModelWarning")


def for_storm(text):
    """It has only `=` for equivalence, and takes a variable in a property for a label of the same name."""
    return re.sub(r'(?<!{)(?<!rewards )"(\w+)"', r'"\1_label"', text.replace("<=>", "="))


def ask_storm(text, questions, folder):

    developer.set_log_level(developer.LogLevel.ERR)
    (folder / "model.sm").write_text(for_storm(text))
    program = stormpy.parse_prism_program(str(folder / "model.sm"), prism_compatibility=True)
    properties = stormpy.parse_properties(for_storm("; ".join(questions)), program)
    model = stormpy.build_model(program, properties)
    # Its default long run can be off in the fifth digit, and its exact one takes no times.
    settings = [
        developer.Environment() if TIMED.search(each) else developer.get_exact_environment() for each in questions
    ]
    answers = [
        stormpy.model_checking(model, each, environment=how) for each, how in zip(properties, settings, strict=True)
    ]
    return model.nr_states, [answer.get_value(model.initial_states[0]) for answer in answers]


@pytest.mark.parametrize("share", range(SHARES))
def test_random_programs_have_storms_answers(share, tmp_path):
    for seed in range(share, PROGRAMS, SHARES):
        program = random_program(seed)
        is_stiff = peps.parse(program.ours, prism=True).generator().diagonal().min() < -STIFF
        questions = {
            name: pair for name, pair in program.properties.items() if not (is_stiff and TIMED.search(pair[1]))
        }
        states, answers = ask_storm(program.storms, [theirs for _, theirs in questions.values()], tmp_path)
        asked = [f'"{name}": {ours}' for name, (ours, _) in questions.items()]
        solution = peps.parse(program.ours, prism=True, properties=asked).solve()
        assert solution.state_count == states, f"seed {seed}"
        assert list(solution.values()) == pytest.approx(answers, rel=1e-5, abs=2e-6), f"seed {seed}"


def test_an_export_avoids_keywords_and_ranges_of_one_value(tmp_path):
    model = peps.parse("""dialect modern; events loc flip (1); loc flop (3); initial = st A == off;
        network n (continuous) aut Lone stt only  aut A stt off to (on) flip stt on to (off) flop
        results rate = st A == on; init = 2 * (st A == on); F = mean(st A) * 3;""")
    text = model.export("prism")
    assert "[0..0]" not in text and not any(f'"{word}"' in text for word in ("rate", "init", "F"))
    assert ask_storm(text, ['R{"rate_1"}=? [ S ]', 'R{"init_1"}=? [ S ]'], tmp_path) == (2, pytest.approx([0.25, 0.5]))
