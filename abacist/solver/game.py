"""Solving as a game for the tree search: the rules are its moves, and short, natural working scores best."""

import math
import pathlib
from collections.abc import Callable
from dataclasses import dataclass, field

from abacist.mcts import Option, Path, Search
from abacist.solver.focus import Focus
from abacist.solver.guidance.features import Features, move_features, state_features
from abacist.solver.guidance.networks import Networks
from abacist.solver.problem import Problem
from abacist.solver.rules import Rule, rules_for
from abacist.solver.state import Case, Move, State
from abacist.solver.tree import Relation

DISCOUNT = 0.95  # for each step
PUCT_EXPLORATION = 0.5
UCT_EXPLORATION = 1.4
_STATES_FOR_POLISH = 80  # once there is an answer, a shorter one is not worth more states than this
_MAX_GROWTH = 6  # a case this many times the size of the problem, and well over a line long, has gone astray


@dataclass(slots=True)
class Play:
    """A move, with the rule that offered it and what it was made on."""

    rule: Rule
    move: Move
    focus: Focus
    cases: list[Case]

    @property
    def cost(self) -> float:
        return 1 + self.move.awkwardness


Working = Path[State, Play]


@dataclass
class Solving:
    """Without networks every move is equally likely, which is plain UCT."""

    problem: Problem
    foci_of: Callable[[Case, Problem, bool], list[Focus]]
    networks: Networks | None = None
    accepts: Callable[[State], bool] | None = None  # a last say on finished states
    growth: int = 1
    _features: dict[State, Features] = field(default_factory=dict)
    _foci: dict[tuple[Case, bool], list[Focus]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        size = sum(part.leaves for part in self.problem.parts)
        self._size_limit = (150 + _MAX_GROWTH * size) * self.growth

    def outcome(self, state: State) -> float | None:
        if self._unfinished(state):
            return None
        return float(self.accepts is None or self.accepts(state))

    def evaluate(self, state: State) -> float:
        """Only a rollout that ran out of depth ends unfinished, so its estimate is halved."""
        return self.estimate(state) / 2

    def estimate(self, state: State) -> float:
        return self.networks.value(self.features(state)) if self.networks else 0.0

    def options(self, state: State) -> list[Option[State, Play]]:
        plays = self.plays(state)
        priors, estimates = [1.0] * len(plays), [0.5] * len(plays)
        if self.networks and len(plays) > 1:
            rows = [self.move_features(state, play, after) for after, play in plays.items()]
            priors, estimates = self.networks.judge(rows, [play.rule.name for play in plays.values()])
        return [
            Option(play, after, prior, estimate, DISCOUNT**play.cost)
            for (after, play), prior, estimate in zip(plays.items(), priors, estimates, strict=True)
        ]

    def plays(self, state: State) -> dict[State, Play]:
        """The cheapest play that leads to each next state."""
        index, foci = self._unfinished(state)[0]
        found: dict[State, Play] = {}
        for focus in foci:
            for rule in rules_for(focus):
                for move, cases in rule.moves(focus):
                    after = tuple(dict.fromkeys([*state[:index], *cases, *state[index + 1 :]]))
                    play = Play(rule, move, focus, cases)
                    is_better = after not in found or play.cost < found[after].cost
                    if is_better and after != state and self._is_workable(after, cases):
                        found[after] = play
        return found

    def features(self, state: State) -> Features:
        if state not in self._features:
            self._features[state] = state_features(self.problem, [foci[0] for _, foci in self._unfinished(state)])
        return self._features[state]

    def move_features(self, state: State, play: Play, after: State) -> Features:
        return move_features(self.features(state), self.features(after), play.move, play.focus)

    def _unfinished(self, state: State) -> list[tuple[int, list[Focus]]]:
        found, has_company = [], len(state) > 1
        for index, case in enumerate(state):
            if (foci := self._foci.get((case, has_company))) is None:
                foci = self._foci[case, has_company] = self.foci_of(case, self.problem, has_company)
            if foci:
                found.append((index, foci))
        return sorted(found, key=lambda item: item[1][0].urgency) if len(found) > 1 else found

    def _is_workable(self, state: State, new_cases: list[Case]) -> bool:
        if any(sum(line.leaves for line in case.lines) > self._size_limit for case in new_cases):
            return False
        try:
            self._unfinished(state)
        except ArithmeticError:
            return False
        return True


@dataclass(frozen=True)
class Budget:
    rollouts: int = 60
    depth: int = 150
    seconds: float = math.inf
    seed: int = 0
    weights: pathlib.Path | None = None


def start_of(problem: Problem) -> State:
    """Beside an equation, an inequality is only a condition that its roots are checked against."""
    cases = []
    for clause in problem.clauses:
        equations = [part for part in clause if not isinstance(part, Relation) or part.op == "="]
        cases.append(Case(tuple(equations or clause)))
    return tuple(cases)


def new_search(game: Solving, budget: Budget, start: State | None = None) -> Search[State, Play]:
    return Search(
        game,
        start or start_of(game.problem),
        selection="puct" if game.networks else "uct",
        exploration=PUCT_EXPLORATION if game.networks else UCT_EXPLORATION,
        depth=budget.depth,
        seed=budget.seed,
    )


def find_working(game: Solving, budget: Budget) -> Search[State, Play]:
    """Search until the working is about as good as the value network expected, asking less after each rollout."""
    search = new_search(game, budget)
    expected = game.estimate(search.start)

    def is_good_enough(path: Working) -> bool:
        return path.reward >= expected * DISCOUNT ** (search.rollouts + 1) or len(search.nodes) > _STATES_FOR_POLISH

    search.run(budget.rollouts, budget.seconds, is_good_enough)
    return search
