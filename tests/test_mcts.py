from collections import Counter

import pytest

from abacist.mcts import Option, Search


class Counting:
    """Reach the target from 1 by doubling, adding one or taking one away."""

    def __init__(self, target, priors=None):
        self.target, self.priors, self.expanded = target, priors or {}, Counter()

    def options(self, state):
        self.expanded[state] += 1
        moves = {"double": 2 * state, "add": state + 1, "take": state - 1}
        return [
            Option(move, after, self.priors.get(move, 1.0), estimate=0.5, discount=0.9)
            for move, after in moves.items()
            if 0 < after <= 2 * self.target
        ]

    def outcome(self, state):
        return 1.0 if state == self.target else None

    def evaluate(self, state):
        return 0.1


def moves(path):
    return [option.move for option in path.options]


@pytest.mark.parametrize("selection", ["uct", "puct"])
def test_finds_the_shortest_path(selection):
    best = Search(Counting(10), 1, selection=selection, depth=12).run(600)
    assert [option.state for option in best.options] == [2, 4, 5, 10]
    assert best.reward == pytest.approx(0.9**4)


def test_equal_states_are_expanded_once():
    game = Counting(10)
    Search(game, 1, depth=12).run(100)
    assert set(game.expanded.values()) == {1}


def test_the_same_seed_gives_the_same_search():
    def visits(seed):
        search = Search(Counting(37), 1, selection="uct", seed=seed)
        search.run(20)
        return {state: node.visits for state, node in search.nodes.items()}

    assert visits(1) == visits(1) != visits(2)


def test_priors_steer_the_first_rollout():
    assert set(moves(Search(Counting(64, {"double": 50}), 1).run(1))) == {"double"}


def test_depth_limits_a_rollout():
    search = Search(Counting(64), 1, depth=3)
    assert search.run(50) is None
    assert max(search.nodes) == 8


def test_stopping_at_leaves_expands_one_state_a_rollout():
    game = Counting(1000)
    Search(game, 1, to_the_end=False).run(5)
    assert 1 < len(game.expanded) <= 5


def test_stops_when_out_of_time_or_satisfied():
    assert Search(Counting(10), 1).run(100, seconds=0) is None
    search = Search(Counting(2), 1)
    search.run(100, good_enough=lambda path: True)
    assert search.rollouts == 1


def test_stops_when_nothing_is_left_to_try():
    class DeadEnds(Counting):
        def options(self, state):
            return [Option("left", "a"), Option("right", "b")] if state == "start" else []

    search = Search(DeadEnds(5), "start")
    assert search.run(100) is None
    assert search.rollouts == 2


def test_a_start_that_is_already_finished():
    assert Search(Counting(1), 1).run(5).options == ()
