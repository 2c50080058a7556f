"""What a rule is. To add one, write a function with `@rule` in a module of this package."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any, get_type_hints

from abacist.solver.focus import Focus, Line, SharedLine
from abacist.solver.state import Case, Move


class Effect(Enum):
    """What a rule does to the solution set, within the problem's domain."""

    KEEPS = "keeps the solution set"
    WIDENS = "may add roots"
    SPLITS = "splits into cases"
    BOUNDS = "finds the boundary points of an inequality"


@dataclass(frozen=True)
class Rule:
    name: str
    find_moves: Callable[[Any], Iterable[Move]]
    examples: dict[str, str]
    effect: Effect
    requires: frozenset[str]
    inequalities: bool
    untidy: bool
    complex_numbers: bool

    def moves(self, focus: Focus) -> list[tuple[Move, list[Case]]]:
        """Each move on offer, with the cases that it leaves."""
        found = []
        try:
            for move in self.find_moves(focus):
                found.append((move, [focus.after(branch) for branch in move.branches]))
        except ArithmeticError:  # the step would divide by zero or grow too large, so it is not on offer
            pass
        return found


RULES: dict[str, Rule] = {}
_RULES_BY_FOCUS: dict[str, list[Rule]] = defaultdict(list)


def rules_for(focus: Focus) -> list[Rule]:
    is_inequality = isinstance(focus, Line) and focus.op != "="
    return _rules_for(focus.kind, focus.subject.kinds, is_inequality, focus.is_ready, focus.problem.is_complex)


@lru_cache(maxsize=1024)
def _rules_for(kind: str, present: frozenset[str], is_inequality: bool, is_ready: bool, is_complex: bool) -> list[Rule]:
    return [
        each
        for each in _RULES_BY_FOCUS[kind]
        if (not each.requires or each.requires & present)
        and (each.inequalities or not is_inequality)
        and (each.untidy or is_ready)
        and (each.complex_numbers or not is_complex)
    ]


def rule(
    examples: dict[str, str],
    effect: Effect = Effect.KEEPS,
    *,
    requires: Iterable[str] = (),
    inequalities: bool = False,
    untidy: bool = False,
    complex_numbers: bool = False,
    in_systems: bool = False,
) -> Callable[[Callable[[Any], Iterable[Move]]], Rule]:
    """Register a function that yields moves. The type of its argument `at` says which kind of focus it gets.

    `examples` maps problems to a result that the rule offers for each; the tests run them. `requires` lists functions
    or node types of which one must be present. The flags let the rule work on inequalities, on untidy lines, among
    complex numbers, and on a system's equations that hold several unknowns.
    """

    def register(function: Callable[[Any], Iterable[Move]]) -> Rule:
        name = function.__name__
        assert name not in RULES, f"two rules are called {name}"
        RULES[name] = Rule(name, function, examples, effect, frozenset(requires), inequalities, untidy, complex_numbers)
        _RULES_BY_FOCUS[get_type_hints(function)["at"].kind].append(RULES[name])
        if in_systems:
            _RULES_BY_FOCUS[SharedLine.kind].append(RULES[name])
        _rules_for.cache_clear()
        return RULES[name]

    return register
