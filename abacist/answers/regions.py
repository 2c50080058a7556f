"""Intervals, inequalities and their unions, as sets of real numbers. This runs only in the worker."""

import itertools
import re

import sympy

from abacist.answers.brackets import closing_bracket, split_outside
from abacist.answers.expressions import UnreadableError, constant_ratio, read_expression, same_expression

INEQUALITY = r"<|>|\\(?:le|ge|ne)(?![a-z])"

_RELATIONS = {"<": sympy.Lt, ">": sympy.Gt, r"\le": sympy.Le, r"\ge": sympy.Ge, r"\ne": sympy.Ne, "=": sympy.Eq}
_REGION_SIGN = re.compile(rf"{INEQUALITY}|\\(?:cup|cap|setminus|mathbb)(?![a-z])")
_SET_BUILDER = re.compile(r"\\?\{ ?[a-zA-Z] ?(?:\\in ?\\mathbb\{R\} ?)?[|:](.+?)\\?\}")


def is_region(text: str) -> bool:
    return bool(_REGION_SIGN.search(text))


def same_region(answer: str, gold: str) -> bool:
    variables: set[sympy.Symbol] = set()
    try:
        given, wanted = _read_region(answer, variables), _read_region(gold, variables)
    except (UnreadableError, NotImplementedError, TypeError):
        return _same_inequalities(answer, gold)
    return len(variables) <= 1 and _same_set(given, wanted)


def _read_region(text: str, variables: set[sympy.Symbol]) -> sympy.Set:
    if builder := _SET_BUILDER.fullmatch(text):
        return _read_region(builder[1].strip(), set())
    text = re.sub(r"^[a-zA-Z] ?\\in(?![a-z]) ?", "", text)
    for separator, combine in (
        (r",? or |\\cup", sympy.Union),
        (r",? and " if re.search(INEQUALITY, text) else "$^", sympy.Intersection),
        (r",? and |[,;]", _both_or_either),
        (r"\\cap", sympy.Intersection),
        (r"\\setminus|(?<=\{R\}) ?-", lambda whole, *parts: whole - sympy.Union(*parts)),
    ):
        if len(parts := split_outside(text, separator)) > 1:
            return combine(*(_read_region(part, variables) for part in parts))
    if text == r"\mathbb{R}":
        return sympy.Reals
    if listed := re.fullmatch(r"\\\{(.*)\\\}", text):
        return sympy.FiniteSet(*(read_expression(item) for item in split_outside(listed[1], ",? and |,") if item))
    is_bracketed = text.startswith(("(", "[")) and closing_bracket(text, 0) == len(text) - 1
    if is_bracketed and len(ends := split_outside(text[1:-1], ",")) == 2:
        return sympy.Interval(*map(read_expression, ends), text[0] == "(", text[-1] == ")")
    return _solve(_read_inequalities(text), variables)


def _both_or_either(*regions: sympy.Set) -> sympy.Set:
    """ "x > 1, x < 3" is an intersection, but "x < 1, x > 3" can only be meant as a union."""
    both = sympy.Intersection(*regions)
    all_are_conditions = not any(region.is_Interval and region.measure.is_finite for region in regions)
    return both if all_are_conditions and not both.is_empty else sympy.Union(*regions)


def _read_inequalities(text: str) -> list[sympy.Rel]:
    pieces = re.split(f"({INEQUALITY}|=)", text)
    if len(pieces) < 3:
        raise UnreadableError(text)
    sides = itertools.pairwise(read_expression(side.strip()) for side in pieces[::2])
    return [_RELATIONS[sign](*pair, evaluate=False) for sign, pair in zip(pieces[1::2], sides, strict=True)]


def _solve(relations: list[sympy.Rel], variables: set[sympy.Symbol]) -> sympy.Set:
    unknowns = set().union(*(relation.free_symbols for relation in relations))
    if len(unknowns) != 1:
        raise UnreadableError("not in one variable")
    variables |= unknowns
    bounds = (relation for relation in relations if not relation.has(sympy.oo, -sympy.oo))
    return sympy.Intersection(sympy.Reals, *(sympy.solveset(bound, *unknowns, sympy.Reals) for bound in bounds))


def _same_set(a: sympy.Set, b: sympy.Set) -> bool:
    if a == b or type(a) is not type(b) or len(a.args) != len(b.args):
        return a == b
    if a.is_Interval:
        return a.args[2:] == b.args[2:] and same_expression(a.start, b.start) and same_expression(a.end, b.end)
    same = same_expression if a.is_FiniteSet else _same_set
    return (a.is_FiniteSet or a.is_Union) and all(any(same(x, y) for y in b.args) for x in a.args)


def _same_inequalities(answer: str, gold: str) -> bool:
    given, wanted = _read_inequalities(answer), _read_inequalities(gold)
    return len(given) == len(wanted) and all(any(_same_inequality(a, b) for a in given) for b in wanted)


def _same_inequality(a: sympy.Rel, b: sympy.Rel) -> bool:
    ratio = constant_ratio(a.lhs - a.rhs, b.lhs - b.rhs)
    return ratio is not None and a.rel_op == (b.reversed if ratio.is_negative else b).rel_op
