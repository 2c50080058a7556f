from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from abacist.solver import solve
from abacist.solver.algebra.sampled import sample
from abacist.solver.conclusions.step_checks import trial_points
from abacist.solver.focus import Line, without_substitutions
from abacist.solver.game import Budget, Play, new_search, start_of
from abacist.solver.guidance.networks import load_networks
from abacist.solver.interpreting import read_problem
from abacist.solver.kinds import kind_of
from abacist.solver.learning.practice import families, practice_problems
from abacist.solver.narration import Writer
from abacist.solver.rules import RULES, Effect, rules_for
from abacist.solver.state import becomes, say
from abacist.solver.tree import ONE, Relation, equation

# These can't be a problem's first step, so their examples are whole problems whose working must use them.
LATER_RULES = {
    "judge_statement": "3x + 1 = 3x - 4",
    "substitute_back": "e^(2x) + e^x = 5",
    "solve_for_integral": "integrate e^x sin(x) dx",
    "return_to_variable": "integrate x cos(x^2) dx",
    "use_integrating_factor": "y' + y/x = x",
    "complete_potential": "2xy + 1 + (x^2 + 3y^2)y' = 0",
    "exponentiate_with_constant": "y' = y^2 - 4",
    "leave_implicit": "y' = sin(x)/cos(y)",
    "undetermined_coefficients": "y'' + y = x^2",
    "variation_of_parameters": "y'' + y = sec(x)",
}
ALL_EXAMPLES = [(name, *example) for name, rule in RULES.items() for example in rule.examples.items()]
# A rule for expressions has its turn in the order of operations, so its example may be any line of the working.
LINE_EXAMPLES = [row for row in ALL_EXAMPLES if ".expressions." in RULES[row[0]].find_moves.__module__]
EXAMPLES = [row for row in ALL_EXAMPLES if row not in LINE_EXAMPLES]


def test_every_rule_has_an_example():
    assert {name for name, rule in RULES.items() if not rule.examples} <= set(LATER_RULES)


@pytest.mark.parametrize(("name", "text", "result"), EXAMPLES)
def test_examples(name, text, result):
    problem = read_problem(text)
    first, *others = start = start_of(problem)
    foci = [focus for focus in kind_of(problem).foci(first, problem, len(start) > 1) if RULES[name] in rules_for(focus)]
    plays = [Play(RULES[name], move, focus, cases) for focus in foci for move, cases in RULES[name].moves(focus)]
    assert result in [Writer(problem).state((*play.cases, *others)) for play in plays]


@pytest.mark.parametrize(("name", "text", "result"), LINE_EXAMPLES)
def test_examples_of_expressions(name, text, result):
    assert (name, result) in [(step.rule, step.result) for step in solve(text, method="steps", timeout=120).steps]


@pytest.mark.parametrize(("name", "text"), LATER_RULES.items())
def test_later_rules(name, text):
    assert name in [step.rule for step in solve(text, method="steps", timeout=120).steps]


@pytest.mark.parametrize("family", families())
def test_every_move_on_offer_does_what_its_rule_claims(family):
    """Not only the chosen moves, but all those met on the way, tested at the roots that the problem really has."""
    for _, text in islice(practice_problems("claims", [family]), 5):
        problem = read_problem(text)
        search = new_search(kind_of(problem).game(problem, load_networks()), Budget(depth=25))
        best = search.run(2)
        for edge in (edge for node in search.nodes.values() for edge in node.edges or []):
            assert kind_of(problem).follows(
                problem, edge.option.move, trial_points(problem, best.end if best else ())
            ), (
                text,
                edge.option.move.rule.name,
            )


def _sign_changes(line, case, x, grid):
    values = sample(without_substitutions(line, case).difference, {x: grid})
    return (values[:-1] * values[1:] < 0) & (np.abs(values[:-1] - values[1:]) < 0.05), values


@pytest.mark.parametrize("family", ["polynomial", "rational", "radical", "absolute", "exponential", "logarithmic"])
def test_no_move_loses_a_root_that_a_fine_grid_can_see(family):
    grid = np.linspace(-12, 12, 48_001) + 1e-4 * np.e
    for _, text in islice(practice_problems("roots", [family]), 8):
        problem = read_problem(text)
        search = new_search(kind_of(problem).game(problem, load_networks()), Budget(depth=25))
        search.run(2)
        for play in (edge.option.move for node in search.nodes.values() for edge in node.edges or []):
            if isinstance(play.focus, Line) and not problem.is_complex and all(case.lines for case in play.cases):
                x, case = problem.unknowns[0], play.focus.case
                roots, _ = _sign_changes(play.focus.relation, case, x, grid)
                for bound in case.given:
                    roots &= (sample(bound.difference, {x: grid[1:]}) < 0) == (bound.op == "<")
                for after in play.cases:
                    _, values = _sign_changes(after.lines[0], after, x, grid)
                    roots &= ~((values[:-1] * values[1:] <= 0) | (np.abs(values[1:]) < 1e-3))
                assert not roots.any(), (text, play.rule.name)


@pytest.mark.parametrize("factor", [ONE, None])
def test_a_faulty_rule_is_caught_by_the_checks(monkeypatch, factor):
    def off_by_one(at):
        if isinstance(at.relation, Relation) and at.left is not at.x:
            yield becomes(say("Guess"), equation(at.x, 5), factor=factor)

    faulty = replace(RULES["divide"], find_moves=off_by_one, effect=Effect.KEEPS)
    monkeypatch.setattr("abacist.solver.game.rules_for", lambda focus: [faulty])
    solution = solve("2x = 8", method="steps")
    assert (solution.status, solution.solutions) == ("unsolved", [])
    assert "failed its check" in solution.error
