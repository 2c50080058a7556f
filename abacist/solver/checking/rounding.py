"""Telling a rounded decimal from a wrong one."""

from collections.abc import Mapping
from fractions import Fraction

from abacist.solver.algebra.precise import Point, Value, inexact
from abacist.solver.tree import Expr, Num, Sym, substitute, walk


def last_place(value: Fraction) -> Fraction:
    """What 1 in its last decimal place is worth."""
    unit = Fraction(1)
    while (value / unit).denominator > 1:
        unit /= 10
    return unit


def is_rounding_error(gap: Expr, values: Mapping[Sym, Value], slack: int = 1) -> bool:
    """Whether changing each decimal in `gap` by less than 1 in its last place could make it 0."""
    decimals = {node for node in walk(gap) if isinstance(node, Num) and isinstance(node.value, Fraction)}
    try:
        point = Point(dict(values))
        size = inexact(point.value(gap))
        nudged = (substitute(gap, {each: Num(each.value + last_place(Fraction(each.value)))}) for each in decimals)
        return bool(abs(size) < slack * sum(abs(inexact(point.value(each)) - size) for each in nudged))
    except ArithmeticError:
        return False
