"""Monte Carlo tree search for one player. What states and moves mean is up to the `Game`."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, Protocol, TypeVar

__all__ = ["Edge", "Game", "Node", "Option", "Path", "Search"]

State = TypeVar("State", bound=Hashable)
Move = TypeVar("Move")


@dataclass(slots=True)
class Option(Generic[State, Move]):
    """A legal move and where it leads."""

    move: Move
    state: State
    prior: float = 1.0  # a weight for PUCT; the weights of one expansion need not add up to 1
    estimate: float = 0.0  # PUCT's guess at the value of `state` until it has been visited
    discount: float = 1.0  # what lies beyond is worth this much less, which favours short paths


class Game(Protocol[State, Move]):
    """Values lie between 0 and 1. Equal states are merged, so `options` and `outcome` run once for each."""

    def options(self, state: State) -> Sequence[Option[State, Move]]:
        """Every move worth considering. None at all makes the state a dead end."""

    def outcome(self, state: State) -> float | None:
        """The reward if the game ends here, where 0 is failure. Otherwise None."""

    def evaluate(self, state: State) -> float:
        """An estimate for an unfinished state at which a rollout stops."""


@dataclass(eq=False, slots=True)
class Node(Generic[State, Move]):
    state: State
    outcome: float | None
    edges: list[Edge[State, Move]] | None = None  # None until expanded
    visits: int = 0
    exhausted: bool = False  # nothing is left to learn below it
    proven: float = 0.0  # the best reward known to be within reach of it
    way_on: Edge[State, Move] | None = None  # the move that leads to that reward


@dataclass(eq=False, slots=True)
class Edge(Generic[State, Move]):
    option: Option[State, Move]
    prior: float
    node: Node[State, Move] | None = None  # None until taken
    visits: int = 0
    total: float = 0.0

    @property
    def value(self) -> float:
        return self.total / self.visits if self.visits else 0.0


@dataclass(frozen=True, slots=True)
class Path(Generic[State, Move]):
    """The moves from the root to a successful end, and their discounted reward."""

    options: tuple[Option[State, Move], ...]
    end: State
    reward: float


@dataclass(eq=False)
class Search(Generic[State, Move]):
    """One search from `start`. The same seed gives the same search, unless time runs out.

    A rollout walks down from the root, and its result is backed up along the way it came. With `to_the_end` it expands
    each state that it meets until the game ends or `depth` is reached. Without, it stops at the first new state and
    evaluates that, which suits games whose expansions are costly.
    """

    game: Game[State, Move]
    start: State
    selection: Literal["uct", "puct"] = "puct"
    exploration: float = 1.4
    depth: int = 50
    to_the_end: bool = True
    seed: int = 0
    best: Path[State, Move] | None = field(default=None, init=False)
    rollouts: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self.nodes: dict[State, Node[State, Move]] = {}
        self.root = self._node(self.start)
        self._random = random.Random(self.seed)

    def run(
        self, rollouts: int, seconds: float = math.inf, good_enough: Callable[[Path[State, Move]], bool] | None = None
    ) -> Path[State, Move] | None:
        """Add up to `rollouts` rollouts, and return the best path so far."""
        deadline = time.monotonic() + seconds
        for _ in range(rollouts):
            if self.root.exhausted or time.monotonic() >= deadline:
                break
            self._rollout(deadline)
            if self.best and good_enough and good_enough(self.best):
                break
        return self.best

    def _node(self, state: State) -> Node[State, Move]:
        if state not in self.nodes:
            self.nodes[state] = Node(state, outcome := self.game.outcome(state), proven=outcome or 0.0)
        return self.nodes[state]

    def _rollout(self, deadline: float) -> None:
        self.rollouts += 1
        nodes: list[Node[State, Move]] = [self.root]
        edges: list[Edge[State, Move]] = []
        while (value := self._stop_value(nodes, deadline)) is None:
            edge = self._select(nodes)
            if edge is None:
                value = 0.0
                break
            edge.node = edge.node or self._node(edge.option.state)
            nodes.append(edge.node)
            edges.append(edge)
        self._back_up(nodes, edges, value)
        self._update_best()

    def _update_best(self) -> None:
        """The best path may join the start of one rollout to the end of another, where they met in one state."""
        options: list[Option[State, Move]] = []
        node, discount = self.root, 1.0
        while (edge := node.way_on) and edge.node and len(options) < self.depth:
            options.append(edge.option)
            node, discount = edge.node, discount * edge.option.discount
        if node.outcome and (self.best is None or discount * node.outcome > self.best.reward):
            self.best = Path(tuple(options), node.state, discount * node.outcome)

    def _stop_value(self, nodes: list[Node[State, Move]], deadline: float) -> float | None:
        """What the rollout is worth if it must stop at its latest node."""
        node = nodes[-1]
        if node.outcome is not None:
            return node.outcome
        is_new_leaf = not self.to_the_end and node.visits == 0 and node is not self.root
        if is_new_leaf or len(nodes) > self.depth or time.monotonic() >= deadline:
            return self.game.evaluate(node.state)
        return None

    def _expand(self, node: Node[State, Move]) -> list[Edge[State, Move]]:
        if node.edges is None:
            options = self.game.options(node.state)
            weight = sum(option.prior for option in options) or 1.0
            node.edges = [Edge(option, option.prior / weight) for option in options]
        return node.edges

    def _select(self, nodes: list[Node[State, Move]]) -> Edge[State, Move] | None:
        node = nodes[-1]
        on_path = {earlier.state for earlier in nodes}
        edges = [edge for edge in self._expand(node) if edge.option.state not in on_path]
        # A finished branch is walked again only if there is nothing else.
        edges = [edge for edge in edges if not _is_spent(edge)] or edges
        if len(edges) < 2:
            return edges[0] if edges else None
        score = self._uct if self.selection == "uct" else self._puct
        return max(edges, key=lambda edge: (score(node, edge), self._random.random()))

    def _uct(self, node: Node[State, Move], edge: Edge[State, Move]) -> float:
        if not edge.visits:
            return math.inf
        return edge.value + self.exploration * math.sqrt(math.log(node.visits) / edge.visits)

    def _puct(self, node: Node[State, Move], edge: Edge[State, Move]) -> float:
        value = (edge.total + edge.option.estimate * edge.option.discount) / (edge.visits + 1)
        return value + self.exploration * edge.prior * math.sqrt(node.visits + 1) / (edge.visits + 1)

    def _back_up(self, nodes: list[Node[State, Move]], edges: list[Edge[State, Move]], value: float) -> None:
        for node in reversed(nodes):
            node.visits += 1
            node.exhausted = node.outcome is not None or (node.edges is not None and all(map(_is_spent, node.edges)))
        for node, edge in zip(reversed(nodes[:-1]), reversed(edges), strict=True):
            value *= edge.option.discount
            edge.visits += 1
            edge.total += value
            self._find_way_on(node)

    def _find_way_on(self, node: Node[State, Move]) -> None:
        """Even a move that was never taken may lead to a known state, and so cut out a detour."""
        for edge in node.edges or ():
            child = edge.node or self.nodes.get(edge.option.state)
            if child and edge.option.discount * child.proven > node.proven:
                edge.node = child
                node.proven, node.way_on = edge.option.discount * child.proven, edge


def _is_spent(edge: Edge[State, Move]) -> bool:
    return edge.node is not None and edge.node.exhausted
