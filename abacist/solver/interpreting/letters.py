"""What the letters of a problem stand for."""

from collections.abc import Iterable

from abacist.errors import InputError
from abacist.solver.notation.names import GREEK
from abacist.solver.tree import UNSTATED, Expr, Integral, Limit, Sum, Sym, fresh_symbol

LETTER_E, LETTER_I = Sym("e"), Sym("i")


def symbols_of(parts: Iterable[Expr]) -> list[Sym]:
    """The free ones, in the order in which unknowns are usually listed."""
    symbols = frozenset[Sym]().union(*map(_free_symbols, parts)) - {UNSTATED}
    return sorted(symbols, key=lambda symbol: (symbol.name.rstrip("0123456789"), len(symbol.name), symbol.name))


def _free_symbols(expr: Expr) -> frozenset[Sym]:
    if expr.kinds.isdisjoint(("Sum", "Limit", "Integral")):
        return expr.symbols
    if isinstance(expr, Sum | Limit) or (isinstance(expr, Integral) and expr.limits):
        return (_free_symbols(expr.body) - {expr.variable}).union(*map(_free_symbols, expr.children[2:]))
    return frozenset[Sym]().union(*map(_free_symbols, expr.children))


def find_symbol(name: str, parts: Iterable[Expr]) -> Sym:
    """The symbol that a name refers to, whether Greek is spelled out or not."""
    symbols = (symbol for part in parts for symbol in part.symbols)
    return next((each for each in symbols if GREEK.get(each.name, each.name) == GREEK.get(name, name)), Sym(name))


def likely_variable(parts: Iterable[Expr], besides: Iterable[Sym] = (), usual: str = "xt") -> Sym:
    others = [symbol for symbol in symbols_of(parts) if symbol not in besides]
    found = [Sym(name) for name in usual if Sym(name) in others]
    if found or (len(others) == 1 and not besides):
        return (found or others)[0]
    if others and not besides:
        raise InputError("Which is the variable? End with 'with respect to x', or write dx.")
    return fresh_symbol([*others, *besides], usual + "s")


def main_letter(letters: list[Sym]) -> Sym:
    """Where any of them would do."""
    return Sym("x") if Sym("x") in letters else letters[0] if letters else UNSTATED
