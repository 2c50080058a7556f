"""What a rule for expressions is, and how the next one is picked.

A rule looks at one node and yields the lines that a teacher would write for it. A phase is a list of rules, which work
from the inside out: a node waits until nothing is left to do in its children. A goal is a list of phases, and the first
phase that has something to do goes next.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias, get_type_hints

from abacist.solver.algebra.deadline import check_time
from abacist.solver.algebra.neatness import weight
from abacist.solver.algebra.written import spliced
from abacist.solver.expression_focus import Expression, Setting
from abacist.solver.rules.base import rule
from abacist.solver.state import Aside, Move, Reason, becomes
from abacist.solver.tree import TRIG, Add, Call, Div, Expr, Num, Pow, literal, number, walk

Rewrite: TypeAlias = tuple[Reason, Expr]
Rewrites: TypeAlias = Iterator[Rewrite | Aside]  # an aside is working at the side, and the last line is never one

_MAX_STEPS = 200
_MOST_REASONS = 3  # in one step
_MAX_TRIALS = 40  # expressions looked at before deciding that no identity helps


@dataclass(frozen=True, eq=False)
class NodeRule:
    name: str
    lines: Callable[[Any, Setting], Rewrites]
    accepts: Any  # the types of node


def rewriting(examples: dict[str, str]) -> Callable[[Callable[[Any, Setting], Rewrites]], NodeRule]:
    """Register a function of `node` and `setting`. The type of `node` says which nodes it gets.

    `examples` maps problems to a line of their working that this rule writes; the tests run them.
    """

    def register(function: Callable[[Any, Setting], Rewrites]) -> NodeRule:
        def find_moves(at: Expression) -> Iterable[Move]:
            return at.offers.get(function.__name__, ())

        find_moves.__name__ = function.__name__
        rule(examples, untidy=True, complex_numbers=True)(find_moves)
        return NodeRule(function.__name__, function, get_type_hints(function)["node"])

    return register


@dataclass(frozen=True, eq=False)
class Phase:
    rules: tuple[NodeRule, ...]
    reach: Any = Expr  # the types of node whose children it looks at
    outside_in: bool = False

    def enters(self, node: Expr) -> tuple[Expr, ...]:
        if not isinstance(node, self.reach):
            return ()
        if isinstance(node, Pow) and (value := literal(node.exponent)) is not None and number(value) is node.exponent:
            return (node.base,)  # the 1/2 of a square root is not a division to do
        return node.children

    @cached_property
    def places(self) -> dict[NodeRule, int]:
        return {each: place for place, each in enumerate(self.rules)}


@dataclass(frozen=True, eq=False)
class Goal:
    phases: tuple[Phase, ...]
    trials: tuple[NodeRule, ...] = ()  # identities that go both ways, used only if they lead to something shorter


class Match(NamedTuple):
    rule: NodeRule
    node: Expr
    lines: tuple[Rewrite | Aside, ...]
    depth: int = 0  # the number of brackets round it

    def is_like(self, other: "Match") -> bool:
        """Whether the two can be done in one step."""
        has_aside = any(isinstance(line, Aside) for line in (*self.lines, *other.lines))
        return self.rule is other.rule and len(self.lines) == len(other.lines) and not has_aside


def offers(expr: Expr, goal: Goal, setting: Setting) -> dict[str, list[Move]]:
    """The moves to choose from, by rule. There are none once the goal is reached."""
    if found := _routine_move(expr, goal, setting):
        return {found[0]: [found[1]]}
    return _helpful_trials(expr, goal, setting) if goal.trials else {}


def worked(expr: Expr, goal: Goal, setting: Setting = Setting()) -> Expr:  # noqa: B008
    """Where the routine steps towards a goal end. Nothing is checked."""
    for _ in range(_MAX_STEPS):
        if not (found := _routine_move(expr, goal, setting)):
            break
        expr = _result(found[1])
    return expr


def _joined(reasons: Iterable[Reason]) -> Reason:
    """One reason for the same rule used in several places."""
    first, *others = distinct = list(dict.fromkeys(reasons))
    parts = tuple(part for reason in distinct for part in reason.parts)
    if len(parts) == len(distinct) and first.template.endswith(" {}") and len({r.template for r in distinct}) == 1:
        return Reason(first.template + " and {}" * len(others), parts)
    return Reason("; ".join([first.template, *(r.template[0].lower() + r.template[1:] for r in others)]), parts)


@lru_cache(maxsize=4096)
def _routine_move(expr: Expr, goal: Goal, setting: Setting) -> tuple[str, Move] | None:
    for phase in goal.phases:
        if matches := _pending(expr, phase, setting):
            ordered = sorted(matches, key=lambda match: (-match.depth, phase.places[match.rule]))
            return ordered[0].rule.name, _move(expr, ordered, phase)
    return None


@lru_cache(maxsize=32768)
def _pending(node: Expr, phase: Phase, setting: Setting) -> tuple[Match, ...]:
    """The innermost nodes on which a rule has something to do, or the outermost if the phase says so."""
    if phase.outside_in and (found := _first_match(node, phase, setting)):
        return found
    found = tuple(
        match._replace(depth=match.depth + 1) if isinstance(child, Add) else match
        for child in phase.enters(node)
        for match in _pending(child, phase, setting)
    )
    return found if found or phase.outside_in else _first_match(node, phase, setting)


def _first_match(node: Expr, phase: Phase, setting: Setting) -> tuple[Match, ...]:
    check_time()
    kind: Any = type(node)
    for each in _rules_for(kind, phase):
        if (lines := tuple(each.lines(node, setting))) and lines[-1][1] is not node:
            return (Match(each, node, lines),)
    return ()


@lru_cache(maxsize=1024)
def _rules_for(kind: type, phase: Phase) -> list[NodeRule]:
    return [each for each in phase.rules if issubclass(kind, each.accepts)]


def _move(expr: Expr, matches: Sequence[Match], phase: Phase) -> Move:
    """The first match, together with those that are like it."""
    alike = [matches[0], *(match for match in matches[1:] if match.is_like(matches[0]))]
    reasons = list(dict.fromkeys(match.lines[0][0] for match in alike))[:_MOST_REASONS]
    alike = [match for match in alike if match.lines[0][0] in reasons]
    shown, forms = [], [expr]
    for lines in zip(*(match.lines for match in alike), strict=True):
        if isinstance(lines[0], Aside):
            shown.append(lines[0])
            continue
        changes: dict[Expr, Any] = {match.node: line[1] for match, line in zip(alike, lines, strict=True)}
        if (form := spliced(expr, changes, phase.enters)) is not forms[-1]:
            shown.append(Aside(_joined(line[0] for line in lines), (form,)))
            forms.append(form)
    claims = tuple((expr, form) for form in forms[1:])
    return becomes(shown[-1].reason, forms[-1], asides=tuple(shown[:-1]), claims=claims)


def _result(move: Move) -> Expr:
    return move.branches[0].lines[0]


@lru_cache(maxsize=1024)
def _trial_moves(expr: Expr, goal: Goal, setting: Setting) -> list[tuple[str, Move, Expr]]:
    """Each identity that fits, and where the routine steps after it end."""
    found = []
    for phase in _trial_phases(goal):
        matches = _pending(expr, phase, setting)
        by_reason = (tuple(other for other in matches if other.lines[0][0] == each.lines[0][0]) for each in matches)
        singly = ((each,) for each in matches if len(matches) < 4)
        for chosen in dict.fromkeys([matches, *by_reason, *singly]) if matches else ():
            move = _move(expr, chosen, phase)
            try:
                found.append((chosen[0].rule.name, move, worked(_result(move), goal, setting)))
            except ArithmeticError:  # it grows too large, so it doesn't help
                continue
    return found


@lru_cache(maxsize=64)
def _trial_phases(goal: Goal) -> list[Phase]:
    return [Phase((each,)) for each in goal.trials]


@lru_cache(maxsize=1024)
def _helpful_trials(expr: Expr, goal: Goal, setting: Setting) -> dict[str, list[Move]]:
    """The first move on a shortest way to the lightest form within reach, which is looked for lightest first."""
    ways: dict[Expr, list[tuple[str, Move]]] = {expr: []}
    waiting = [expr]
    for _ in range(_MAX_TRIALS):
        if not waiting or any(isinstance(form, Num | Call) and form.leaves == 1 for form in ways):
            break
        waiting.remove(latest := min(waiting, key=lambda form: weight(form) + 4 * len(ways[form])))
        for name, move, end in _trial_moves(latest, goal, setting):
            if end not in ways and weight(end) < 40 + 3 * weight(expr):
                ways[end] = [*ways[latest], (name, move)]
                waiting.append(end)
    best = min(ways, key=lambda form: (_heaviness(form), len(ways[form])))
    return {name: [move] for name, move in ways[best][:1]}


def _heaviness(expr: Expr) -> float:
    """2·csc x is the usual way to write 2/sin x."""
    below = sum(isinstance(node, Div) and not node.bottom.kinds.isdisjoint(TRIG) for node in walk(expr))
    return round(weight(expr) + 0.6 * below, 3)
