"""What one search teaches: the best value found from each state that it saw, and the moves that achieved it."""

import random
from typing import NamedTuple

import numpy as np

from abacist.mcts import Node, Search
from abacist.solver.game import Budget, Play, Solving, new_search
from abacist.solver.guidance.networks import Networks
from abacist.solver.interpreting import read_problem
from abacist.solver.kinds import kind_of
from abacist.solver.state import State

_ROLLOUTS, _MOST_STATES, _DEPTH = 30, 70, 30
_EXPLORATION = 1.0
_SHARPNESS = 40  # a move whose working is one step longer gets about an eighth of the best one's share
_KEPT = 14  # states off the best path, from each search


class Choice(NamedTuple):
    moves: np.ndarray
    rules: list[str]
    shares: np.ndarray


class Experience(NamedTuple):
    is_solved: bool
    choices: list[Choice]
    values: list[tuple[np.ndarray, float]]


def practise(text: str, networks: Networks | None, seed: int) -> Experience:
    problem = read_problem(text)
    game = kind_of(problem).game(problem, networks)
    search = new_search(game, Budget(depth=_DEPTH, seed=seed))
    search.exploration = _EXPLORATION
    while search.rollouts < _ROLLOUTS and len(search.nodes) < _MOST_STATES and not search.root.exhausted:
        search.run(1)
    best = _best_values(search)
    on_path = [search.start, *(option.state for option in search.best.options)] if search.best else []
    others = [state for state in search.nodes if state not in on_path]
    states = on_path + random.Random(seed).sample(others, min(len(others), _KEPT if search.best else 3))
    nodes = [node for state in states if (node := search.nodes[state]).edges is not None]
    choices = [_choice(game, node, best) for node in nodes if best[node.state] and len(node.edges or []) > 1]
    values = [(np.array(game.features(node.state), "f2"), best[node.state]) for node in nodes]
    return Experience(bool(search.best), choices, values)


def _best_values(search: Search[State, Play]) -> dict[State, float]:
    """Merged states make a graph, so values are passed back until none improves."""
    best = {state: node.outcome or 0.0 for state, node in search.nodes.items()}
    improved = True
    while improved:
        improved = False
        for state, node in reversed(search.nodes.items()):
            value = max((e.option.discount * best.get(e.option.state, 0.0) for e in node.edges or []), default=0.0)
            if value > best[state]:
                best[state], improved = value, True
    return best


def _choice(game: Solving, node: Node[State, Play], best: dict[State, float]) -> Choice:
    options = [edge.option for edge in node.edges or []]
    worth = np.array([option.discount * best.get(option.state, 0.0) for option in options])
    shares = (worth / worth.max()) ** _SHARPNESS
    moves = np.array([game.move_features(node.state, option.move, option.state) for option in options], "f2")
    return Choice(moves, [option.move.rule.name for option in options], shares / shares.sum())
