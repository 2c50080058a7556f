"""Tell which of a question's numbers its code can't be trusted to follow.

A number can become a parameter only if the code has it in exactly one place, and has nothing that was worked out
from it beforehand. Every other number in the code must be a constant that people know by heart. Doubt goes against
the parameter: a template that is offered for fewer questions is better than one that computes wrongly.
"""

import ast
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from abacist.errors import InputError
from abacist.templates.quantities import Quantity, quantities

STRUCTURAL = frozenset(map(Decimal, (0, 1, 2, 100)))
"""In the middle of a formula, these are as likely to be part of the method as to come from the question."""

_UNITS = frozenset(map(Decimal, (12, 24, 32, 52, 60, 180, 252, 360, 365, 1024, 1440, 1760, 3600, 5280, 86400)))
_HABITS = frozenset(map(Decimal, map(str, (11, 14, 16, 26, 36, 42, 144, 0.25, 0.75, 1.5, 0.95, 0.975, 0.025))))
# These also stand for themselves rounded to three or more digits.
_MEASURED = (
    *(math.pi, math.e, math.sqrt(2), math.sqrt(3), math.log(2), 1.644854, 1.959964, 2.575829, 365.25),
    *(9.8, 9.80665, 32.174, 273.15, 459.67, 1.8, 2.54, 25.4, 0.3048, 3.28084, 39.3701, 0.9144, 1.609344, 1609.344),
    *(0.621371, 0.45359237, 453.59237, 2.20462, 28.3495, 3.785412, 4.184, 4184, 3.6, 8.314463, 0.0820574, 101325),
    *(299792458, 6.02214076e23, 6.6743e-11, 6.62607015e-34, 1.380649e-23, 1.602176634e-19),
)
_COMMON_FACTORS = (12, 24, 60, 100, 1000)
_OTHER_FACTORS = (2, 3, 4, 7, 10, 26, 52, 365, 3600, 10**6)
_TEMPERATURE = frozenset(map(Decimal, (9, 5, 32)))
_MAX_PAIRED = 40


class Ambiguity:
    def __init__(self, given: Sequence[Quantity], module: ast.Module) -> None:
        """Raises InputError if the code has a number that can't be accounted for."""
        self.literals = Counter(number for node in ast.walk(module) if (number := literal(node)) is not None)
        self._uses = self.literals + Counter(_numbers_in_text(module))
        self._meanings = Counter(form for each in given for form in each.forms)
        self._sources: set[Decimal] = set()
        named = {literal(node.value) for node in ast.walk(module) if isinstance(node, ast.Assign)} - {0, 1}
        for number in sorted(set(self.literals) - (STRUCTURAL - named)):
            if self.literals[number] <= self._meanings[number]:
                continue  # The question gives it as often as the code has it.
            sources = set(_sources_of(number, given))
            if not sources and not self._meanings[number] and not _is_well_known(number):
                raise InputError(
                    f"The code has {number:f}, which the question doesn't give. If that was worked out from the "
                    "question's numbers, a template would be wrong for others. Write it in a file, and add that."
                )
            self._sources |= sources

    def allows(self, quantity: Quantity) -> bool:
        forms = quantity.forms
        is_single = sum(self._uses[form] for form in forms) == 1 and all(self._meanings[form] == 1 for form in forms)
        return is_single and quantity.value not in self._sources

    def allows_list(self, run: Sequence[Quantity], length: int) -> bool:
        """Whether nothing else in the code has the list's numbers, or its length."""
        inside = Counter(each.value for each in run)
        lengths = {Decimal(count - less) for count in (length, len(run)) for less in (0, 1)} - STRUCTURAL
        elsewhere = self._uses - inside
        is_counted = any(elsewhere[each] for each in lengths)
        return not is_counted and not any(elsewhere[value] or value in self._sources for value in inside)

    def may_be_constant(self, number: Decimal) -> bool:
        """Of a number in the middle of a formula, which the question may have only by chance."""
        converts = number in _TEMPERATURE and all(self.literals[each] for each in _TEMPERATURE)
        return converts or number in STRUCTURAL or number in _UNITS or _is_measured(number)


def literal(node: ast.AST) -> Decimal | None:
    return Decimal(repr(node.value)) if isinstance(node, ast.Constant) and type(node.value) in (int, float) else None


def _numbers_in_text(module: ast.Module) -> Iterator[Decimal]:
    """Such as in a formula for sympify, or a label that would go stale. A format such as `.4f` is neither."""
    specifications = (node.format_spec for node in ast.walk(module) if isinstance(node, ast.FormattedValue))
    skipped = {id(part) for each in specifications if each for part in ast.walk(each)}
    for node in ast.walk(module):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in skipped:
            yield from (each.value for each in quantities(node.value))


def _is_well_known(number: Decimal) -> bool:
    is_round = len(number.normalize().as_tuple().digits) == 1
    return is_round or number in _UNITS or number in _HABITS or _is_measured(number)


def _is_measured(number: Decimal) -> bool:
    digits = max(3, len(number.normalize().as_tuple().digits))
    return any(float(f"{constant:.{digits}g}") == float(number) for constant in _MEASURED)


def _sources_of(number: Decimal, given: Sequence[Quantity]) -> Iterator[Decimal]:
    """The question's numbers that one step in the head leads from. A well-known number is given some credit."""
    factors = _COMMON_FACTORS if _is_well_known(number) else _COMMON_FACTORS + _OTHER_FACTORS
    values = [(each.value, float(each.forms[-1])) for each in given]
    for source, value in values:
        steps = [value + 1, abs(value - 1), value / 2, value * value]
        steps += [result for factor in factors for result in (value * factor, value / factor, 1 + value / factor)]
        if any(_is_about(number, step) for step in steps):
            yield source
    for (one, a), (other, b) in itertools.permutations(values[:_MAX_PAIRED], 2):
        if any(_is_about(number, step) for step in (a + b, a - b, a * b, a / b if b else 0)):
            yield from (one, other)
    total = sum(value for _, value in values)
    if len(values) > 2 and any(_is_about(number, step) for step in (total, total / len(values))):
        yield from (source for source, _ in values)


def _is_about(number: Decimal, value: float) -> bool:
    """The code may have rounded it, if it kept three digits or more."""
    digits = len(number.normalize().as_tuple().digits)
    return float(f"{value:.{digits if digits >= 3 else 12}g}") == float(number)
