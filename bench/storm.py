"""Prints Storm's answer to one property: storm.py SETTING MODEL CONSTANTS PROPERTY."""

import json
import sys

import stormpy
from stormpy import developer


def environment(setting: str) -> object:
    """`default`, `sound`, a family of linear solvers, or one of the native ones."""
    chosen = developer.get_sound_environment() if setting == "sound" else developer.Environment()
    if hasattr(developer.EquationSolverType, setting):
        chosen.solver().set_linear_equation_solver_type(getattr(developer.EquationSolverType, setting))
    elif setting not in ("default", "sound"):
        chosen.solver().set_linear_equation_solver_type(developer.EquationSolverType.NATIVE)
        chosen.solver().native().method = getattr(developer.NativeLinearEquationSolverMethod, setting)
    return chosen


def main(setting: str, path: str, constants: str, question: str) -> None:
    program = stormpy.parse_prism_program(path, prism_compatibility=True)
    program, properties = stormpy.instantiate_constants(program, constants, stormpy.parse_properties(question, program))
    model = stormpy.build_model(program, properties)
    result = stormpy.model_checking(model, properties[0], only_initial_states=True, environment=environment(setting))
    print(json.dumps({"results": {"q": {"value": result.get_value(model.initial_states[0])}}}))


if __name__ == "__main__":
    main(*sys.argv[1:])
