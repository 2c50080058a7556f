import threading

import pytest

from abacist.errors import ContextOverflowError, ModelError
from abacist.models import Finish, Piece
from abacist.words import WordSolver, solve_words
from tests.scripted import ScriptedModel

PROBLEM = "Three less than twice a number is fifteen. Find the number."


def test_the_equations_are_shown_explained_and_solved():
    model = ScriptedModel("x: the number\nq: unused\n2x - 3 = 15")
    solution = solve_words(PROBLEM, model)
    assert (solution.read_as, solution.solutions, solution.meanings) == ("2x - 3 = 15", ["9"], {"x": "the number"})
    assert solution.steps and "x: the number" in solution.notes
    assert model.told() == PROBLEM


@pytest.mark.parametrize(
    ("first", "complaint"),
    [
        ("It is nine.", "holds no equation"),
        ("2x - = 15", "character"),
        ([Piece("2x - 3 = 1"), Finish(9, 9, cut_off=True)], "ran out of tokens"),
    ],
)
def test_a_reply_that_is_no_use_is_tried_again_with_the_reason(first, complaint):
    model = ScriptedModel(first, "2x - 3 = 15")
    assert solve_words(PROBLEM, model).solutions == ["9"]
    assert complaint in model.told()


def test_a_model_that_never_writes_equations_is_not_the_users_fault():
    model = ScriptedModel("x = __import__('os').getpid()")
    solution = solve_words(PROBLEM, model)
    assert (solution.status, len(model.requests)) == ("unsolved", 2)
    assert "The model wrote no equations" in solution.error


@pytest.mark.parametrize(("problem", "options"), [(" ", {}), (7, {}), ("a" * 9000, {}), (PROBLEM, {"domain": "odd"})])
def test_bad_input_is_refused_before_the_model_is_asked(problem, options):
    model = ScriptedModel("x = 1")
    assert WordSolver(model).solve(problem, **options).status == "invalid"
    assert not model.requests


def test_the_solvers_options_apply():
    assert WordSolver(ScriptedModel("x^2 = 9")).solve(PROBLEM, domain="[0, 10]").solutions == ["3"]


def test_a_slow_model_is_stopped():
    def stall(request):
        stopped = threading.Event()
        with request.cancellation.calling(stopped.set):
            stopped.wait(60)
        request.cancellation.check()

    assert "took over" in solve_words(PROBLEM, ScriptedModel(stall), max_seconds=0.01).error


def test_the_models_failures():
    assert solve_words(PROBLEM, ScriptedModel(ContextOverflowError("Too long."), "x = 9")).solutions == ["9"]
    assert solve_words(PROBLEM, ScriptedModel(ContextOverflowError("Too long."))).status == "invalid"
    with pytest.raises(ModelError):
        solve_words(PROBLEM, ScriptedModel(ModelError("Down.")))
