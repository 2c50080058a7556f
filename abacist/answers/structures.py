"""Compare answers part by part: lists, sets, tuples, matrices and equations. This runs only in the worker."""

import itertools
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from abacist.answers.brackets import closing_bracket, split_outside
from abacist.answers.equality import prepared, simple_verdict
from abacist.answers.expressions import UnreadableError, as_fraction, constant_ratio, read_expression, same_expression
from abacist.answers.forms import bounds, same_form
from abacist.answers.numbers import THOUSANDS, Quantity, read_quantity, same_quantity
from abacist.answers.regions import is_region, same_region
from abacist.answers.units import conversions, split_unit

MAX_SIGNS = 4  # each ± doubles the values

_SEPARATOR = r"[,;]? (?:and|or) |[,;]"
_EQUALS = r"=|\\approx|\\in(?![a-z])"
_NAME = re.compile(r"(?:[a-zA-Z ]+|\\(?!pi)[a-zA-Z]+ ?[A-Z]*)(?:_\w|_\{[^{}]*\}|\^\{-1\})?'* ?(?:\([^()]*\))?")
_MATRIX = re.compile(
    r"(?P<factor>[^&]*?)[(\[]? ?\\begin\{(?P<kind>[pbB]?matrix|smallmatrix|array)\}(?:\{[lcr| ]+\})?"
    r"(?P<body>(?:(?!\\begin).)*)\\end\{(?P=kind)\} ?[)\]]?"
)
_GROUPED_NUMBER = re.compile(rf"(?<![\d.])(?<!\d,)(?:{THOUSANDS})(?!,?\d)")


@dataclass(frozen=True)
class Group:
    """Several values, and what holds them: brackets, ":" for a ratio, "matrix", a matrix's "row", or nothing."""

    holder: str
    items: list[str]

    @property
    def is_ordered(self) -> bool:
        return self.holder not in ("", "{}")


def matches(answer: str, gold: str, tolerance: float, strict: bool = False) -> bool:
    """Whether `answer` is right if `gold` is. Both are in standard spelling."""
    comparison = _Comparison(tolerance, strict)
    return any(comparison.same(*pair) for pair in itertools.product(_readings(answer), _readings(gold)))


def _readings(text: str) -> list[str]:
    """A comma in 1,250 may group digits or part two values."""
    joined = _GROUPED_NUMBER.sub(lambda number: number[0].replace(",", ""), text)
    return [joined] if joined == text or ", " in text else [joined, text.replace(",", ", ")]


@dataclass(frozen=True)
class _Comparison:
    tolerance: float
    strict: bool

    def same(self, answer: str, gold: str) -> bool:
        try:
            return self._same(*_with_one_constant(prepared(answer), prepared(gold)))
        except MemoryError:
            raise
        except Exception:  # on odd input SymPy raises errors of every kind, and each means "not shown to be equal"
            return False

    def _same(self, answer: str, gold: str) -> bool:
        if (verdict := simple_verdict(answer, gold, self.tolerance, self.strict)) is not None:
            return verdict
        if is_region(answer) or is_region(gold):
            return same_region(answer, gold) and (not self.strict or bounds(answer) == bounds(gold))
        given, wanted = _read_group(answer), _read_group(gold)
        if given and wanted and given.is_ordered == wanted.is_ordered:
            return self._same_groups(given, wanted)
        if given and not given.is_ordered:
            return self._is_restatement(given.items, gold) or bool(wanted and self._lists_tuple(given, wanted))
        if wanted and not wanted.is_ordered:
            is_sole_member = len(wanted.items) == 1 and self.same(answer, wanted.items[0])
            return is_sole_member or bool(given and self._lists_tuple(wanted, given)) or self._same_sides(answer, gold)
        may_be_same = not (given or wanted) and (not self.strict or same_form(answer, gold))
        return self._same_sides(answer, gold) or (may_be_same and self._same_values(answer, gold))

    def _same_groups(self, given: Group, wanted: Group) -> bool:
        if wanted.is_ordered:
            holders = {given.holder, wanted.holder}
            may_be_interval = (
                len(wanted.items) == 2 and not holders & {"matrix", "row"} and wanted.items[0][0] not in "(["
            )
            fits = len(holders) == 1 or not (may_be_interval or ":" in holders)
            return fits and self._same_in_order(given.items, wanted.items)
        is_verdicts = all(re.fullmatch("(?i)true|false|yes|no|t|f", item) for item in wanted.items)
        if is_verdicts or (_names(wanted) and not any("=" in item for item in given.items)):
            return self._same_in_order(given.items, wanted.items)
        unmatched = list(given.items)
        for item in wanted.items:
            if (match := next((other for other in unmatched if self.same(other, item)), None)) is None:
                return False
            unmatched.remove(match)
        return not unmatched

    def _same_in_order(self, given: list[str], wanted: list[str]) -> bool:
        return len(given) == len(wanted) and all(map(self.same, given, wanted))

    def _lists_tuple(self, listed: Group, ordered: Group) -> bool:
        """Whether `1, 2` or `y = 2, x = 1` gives the tuple (1, 2)."""
        items = sorted(listed.items) if (names := _names(listed)) and set(names) <= set("abcxyz") else listed.items
        is_tuple = ordered.holder in ("()", "matrix") or len(ordered.items) > 2
        return listed.holder == "" and is_tuple and self._same_in_order(ordered.items, items)

    def _is_restatement(self, items: list[str], gold: str) -> bool:
        """Whether the items are one right answer in several forms, as in "1/3 or 0.33", and not a hedge."""
        right = next((item for item in items if self.same(item, gold)), None)
        return right is not None and all(self.same(item, gold) or _rounds(item, right) for item in items)

    def _same_sides(self, answer: str, gold: str) -> bool:
        """The verdict if either is an equation."""
        given, wanted = split_outside(answer, _EQUALS), split_outside(gold, _EQUALS)
        if len(wanted) == 1:
            return len(given) > 1 and _is_label(given[0]) and any(self.same(v, gold) for v in _results(answer))
        is_named = bool(_NAME.fullmatch(wanted[0]))
        if len(given) == 1:
            return is_named and any(self.same(answer, value) for value in _results(gold))
        if is_named and _NAME.fullmatch(given[0]) and _name(given[0]) == _name(wanted[0]):
            return any(self.same(*pair) for pair in itertools.product(_results(answer), _results(gold)))
        a, b = (read_expression(sides[0]) - read_expression(sides[-1]) for sides in (given, wanted))
        return constant_ratio(a, b) is not None and (not self.strict or same_form(answer, gold))

    def _same_values(self, answer: str, gold: str) -> bool:
        with suppress(UnreadableError):  # letters that look like a unit may be variables
            if same_expression(read_expression(answer), read_expression(gold)):
                return True
        if (given := _read_constant(answer)) and (wanted := _read_constant(gold)):
            is_inexact = self.tolerance or given.places or wanted.places
            if is_inexact and same_quantity(given, wanted, self.tolerance):
                return True
        (value, unit), (gold_value, gold_unit) = split_unit(answer), split_unit(gold)
        a, b = read_expression(value) * unit.scale, read_expression(gold_value) * gold_unit.scale
        return any(same_expression(a * factor, b) for factor in conversions(unit, gold_unit))


def _with_one_constant(*texts: str) -> list[str]:
    """A constant of integration may have any of its usual names."""
    renamed = [re.sub(r"\+ ?(?:[CK]|C_\{?[01]\}?|const(?:ant)?)$", "+C", text) for text in texts]
    return renamed if all(re.fullmatch(r"[^CK]*[a-z][^CK]*\+C", text) for text in renamed) else list(texts)


def _read_group(text: str) -> Group | None:
    cases = split_outside(text, ",? or |;")
    if len(cases) > 1 and all(_names(Group("", split_outside(case, _SEPARATOR))) for case in cases):
        return Group("", cases)  # x = 1, y = 2 or x = 2, y = 1
    if len(items := split_outside(text, _SEPARATOR)) > 1 or _has_signs(text):
        return Group("", _expand_signs(items))
    if matrix := _MATRIX.fullmatch(text):
        return None if "=" in matrix["factor"] else _read_matrix(matrix["body"], matrix["factor"].strip())
    if len(terms := split_outside(text, ":")) > 2:
        return Group(":", terms)
    bare = re.sub(r"^\\\{(.*)\\\}$", r"{\1}", re.sub(r"^[A-Z] ?(?=\()", "", text))  # a point may have a name
    if not bare.startswith(("(", "[", "{")) or closing_bracket(bare, 0) != len(bare) - 1:
        return None
    items = [item for item in split_outside(bare[1:-1], _SEPARATOR) if item]
    if bare[0] == "{":
        return Group("{}", _expand_signs(items))
    return Group("row" if bare.endswith(",)") else bare[0] + bare[-1], items) if len(items) > 1 else None


def _read_matrix(body: str, factor: str) -> Group:
    """A column is a tuple of its cells, and any other matrix a tuple of its rows."""
    scale = {"": "{}", "-": "-({})"}.get(factor, "(" + factor.replace("{", "{{").replace("}", "}}") + ")({})")
    rows = [[scale.format(cell.strip()) for cell in row.split("&")] for row in body.split("\\\\") if row.strip()]
    return Group("matrix", [row[0] if len(row) == 1 else f"({', '.join(row)},)" for row in rows])


def _has_signs(text: str) -> bool:
    return bool(re.search(r"\\(?:pm|mp)(?![a-z])", text)) and "\\{" not in text


def _expand_signs(items: list[str]) -> list[str]:
    expanded = []
    for item in items:
        if not _has_signs(item):
            expanded.append(item)
        elif r"\mp" in item or item.count(r"\pm") > MAX_SIGNS:  # then the signs go together
            expanded += [item.replace(r"\pm", upper).replace(r"\mp", lower) for upper, lower in ("+-", "-+")]
        else:
            expanded += _expand_signs([item.replace(r"\pm", sign, 1) for sign in "+-"])
    return expanded


def _names(group: Group) -> list[str]:
    """The variables of `x = 1, y = 2`. Empty unless each item gives a value to a different one."""
    names = [re.sub(r"_.*", "", sides[0]) for item in group.items if len(sides := split_outside(item, "=")) > 1]
    return names if len(set(names)) == len(group.items) > 1 else []


def _name(side: str) -> str:
    """x, x_1 and X name the same unknown, and f(x) is as good as y."""
    return re.sub(r"^[fg]\([a-z]\)$", "y", re.sub(r" |_\{?\d\}?", "", side.lower()))


def _is_label(side: str) -> bool:
    """Whether a left side only says what was worked out (`x`, `a + b`, `2 + 3`), as `x + y` and `a^2` don't."""
    if _NAME.fullmatch(side) or re.fullmatch(r"\([a-z, ]+\)|\\(?:lim|int|sum|prod|frac\{(?:d|\\partial)).*", side):
        return not re.fullmatch("[xyz]{2,}", side)
    bare = re.sub(r"\\[a-zA-Z]+|_(?:\{[^{}]*\}|\w)", "", side)
    return not re.search("[a-zA-Z]", bare) or not re.search(r"[\dxyz]", bare)


def _results(equation: str) -> list[str]:
    """The value that a chain of equalities ends in, and its approximation if one follows."""
    exact, *approximate = (split_outside(part, _EQUALS) for part in split_outside(equation, r"\\approx"))
    is_only_a_name = len(exact) == 1 and _NAME.fullmatch(exact[0])
    return [sides[-1] for sides in ([] if is_only_a_name else [exact]) + approximate[-1:]]


def _read_constant(text: str) -> Quantity | None:
    if quantity := read_quantity(text):
        return quantity
    value, unit = split_unit(text)
    fraction = as_fraction(read_expression(value))
    return None if fraction is None else replace(Quantity(fraction), unit=unit).times(unit.scale)


def _rounds(item: str, exact: str) -> bool:
    rounded, value = read_quantity(prepared(item)), _read_constant(split_outside(exact, _EQUALS)[-1])
    if not rounded or not value:
        return False
    is_other_form = rounded.unit != value.unit or not (rounded.places and value.places)
    return is_other_form and same_quantity(rounded, value, min_places=2)
