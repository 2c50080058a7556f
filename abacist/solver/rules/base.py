"""What a rule is. To add one, write a function with `@rule` in a module that `rules/__init__.py` imports."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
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

    def moves(self, focus: Focus) -> Iterator[tuple[Move, list[Case]]]:
        """Each move on offer, with the cases that it leaves."""
        if self.requires and self.requires.isdisjoint(focus.subject.kinds):
            return
        if isinstance(focus, Line) and focus.op != "=" and not self.inequalities:
            return
        if (focus.is_ready or self.untidy) and (self.complex_numbers or not focus.problem.is_complex):
            try:
                for move in self.find_moves(focus):
                    yield move, [focus.after(branch) for branch in move.branches]
            except ArithmeticError:  # the step would divide by zero or grow too large, so it is not on offer
                return


RULES: dict[str, Rule] = {}
RULES_BY_FOCUS: dict[str, list[Rule]] = defaultdict(list)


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
        RULES[name] = Rule(name, function, examples, effect, frozenset(requires), inequalities, untidy, complex_numbers)
        RULES_BY_FOCUS[get_type_hints(function)["at"].kind].append(RULES[name])
        if in_systems:
            RULES_BY_FOCUS[SharedLine.kind].append(RULES[name])
        return RULES[name]

    return register
