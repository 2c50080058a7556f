"""Odd roots in SymPy's syntax, for answers whose form matters as well as their value."""

from collections.abc import Callable

from abacist.solver.algebra.signs import is_never_negative
from abacist.solver.algebra.written import base_and_exponent, raised, term_of
from abacist.solver.notation.sympy_syntax import sympy_text
from abacist.solver.tree import Div, Expr, Foreign, Pow, literal, product, rewrite


def with_real_roots(expr: Expr, is_non_negative: Callable[[Expr], bool], in_fraction: bool = False) -> Expr:
    """SymPy's own odd roots of negative numbers are complex. Each is replaced by a short text that is real.

    `real_root` keeps a root in one piece, but SymPy can't cancel a fraction that holds one.
    """

    def change(node: Expr) -> Expr | None:
        if isinstance(node, Div) and not in_fraction:
            return with_real_roots(node, is_non_negative, in_fraction=True)
        power = literal(node.exponent) if isinstance(node, Pow) else None
        if not power or power.denominator == 1 or not power.denominator % 2 or is_never_negative(node.children[0]):
            return None
        radicand = with_real_roots(node.children[0], is_non_negative, in_fraction)
        if is_non_negative(node.children[0]):
            return Foreign(f"(({sympy_text(radicand)})**({power}))", "")
        if not in_fraction:
            return raised(Foreign(f"real_root({sympy_text(radicand)}, {power.denominator})", ""), power.numerator)
        sign, top, bottom = term_of(node.children[0])
        factors = (factor for factor in (*top, *bottom) if not is_non_negative(factor))
        signed = product(base_and_exponent(factor)[0] for factor in factors)
        size = f"Abs({sympy_text(radicand)})**({power})"
        way = f"sign({sympy_text(signed if sign > 0 else -signed)})*" if power.numerator % 2 else ""
        return Foreign(f"({way}{size})", "")

    return rewrite(expr, change)
