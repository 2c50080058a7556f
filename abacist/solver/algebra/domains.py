"""Where an expression is defined, as conditions on its symbols."""

from functools import lru_cache

from abacist.solver.algebra.normal import rational, tidy
from abacist.solver.algebra.signs import signs
from abacist.solver.tree import (
    HYPERBOLIC,
    ONE,
    TRIG,
    ZERO,
    Call,
    Div,
    Expr,
    Mul,
    Neg,
    Pow,
    Relation,
    literal,
    number,
    walk,
)

_ALLOWED_SIGNS = {"!=": {-1, 1}, ">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0}, "=": {0}}


@lru_cache(maxsize=1024)
def restrictions(expr: Expr, is_complex: bool = False) -> tuple[Relation, ...]:
    """Read from the tree as it was typed, since simplifying loses them. Those that plainly hold are left out."""
    found = dict.fromkeys(relation for node in walk(expr) if node.symbols for relation in _own_restrictions(node))
    if is_complex:
        return tuple(relation for relation in found if relation.op == "!=" and relation.symbols)
    return tuple(relation for relation in found if relation.symbols and not plainly_holds(relation))


def kinks(*exprs: Expr) -> list[Expr]:
    """The parts that can follow one formula on one stretch and another on the next, as |x| and √(x²) do."""
    return [
        node
        for expr in exprs
        for node in walk(expr)
        if (isinstance(node, Call) and node.argument.symbols and node.name not in TRIG | HYPERBOLIC)
        or (isinstance(node, Pow) and node.base.symbols and not isinstance(literal(node.exponent), int))
    ]


def plainly_holds(relation: Relation) -> bool:
    return signs(tidy(relation.difference)) <= _ALLOWED_SIGNS[relation.op]


def plainly_fails(relation: Relation) -> bool:
    return signs(tidy(relation.difference)).isdisjoint(_ALLOWED_SIGNS[relation.op])


def non_zero(expr: Expr) -> list[Relation]:
    """One condition for each factor that might be zero."""
    match expr:
        case Mul(factors):
            return [relation for factor in factors for relation in non_zero(factor)]
        case Neg(inner) | Div(inner) | Call("abs", inner):
            return non_zero(inner)
        case Pow(base, exponent) if literal(exponent):
            return non_zero(base)
    return [Relation("!=", expr, ZERO)] if expr.symbols else []


def _own_restrictions(node: Expr) -> list[Relation]:
    match node:
        case Div(_, bottom):
            return non_zero(bottom)
        case Pow(base, exponent):
            if (power := rational(exponent)) is None:
                return [Relation(">", base, ZERO)]
            if power.denominator % 2:
                return non_zero(base) if power < 0 else []
            return [Relation(">" if power < 0 else ">=", base, ZERO)]
        case Call("ln", argument):
            return [Relation(">", argument, ZERO)]
        case Call("log", argument):
            return [Relation(">", argument, ZERO), Relation(">", node.base, ZERO), Relation("!=", node.base, ONE)]
        case Call("tan" | "sec", argument):
            return non_zero(Call("cos", argument))
        case Call("cot" | "csc", argument):
            return non_zero(Call("sin", argument))
        case Call("coth" | "csch", argument):
            return non_zero(argument)
        case Call("asin" | "acos" | "atanh" as name, argument):
            op = "<" if name == "atanh" else "<="
            return [Relation(op, number(-1), argument), Relation(op, argument, ONE)]
        case Call("asec" | "acsc", argument):
            return [Relation(">=", Call("abs", argument), ONE)]
        case Call("acosh", argument):
            return [Relation(">=", argument, ONE)]
    return []
