"""Expressions as immutable trees that never simplify themselves.

Equal trees are one object, so comparing and hashing cost nothing, and whatever is worked out about a tree is shared.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, Self, TypeAlias
from weakref import WeakValueDictionary

Rational: TypeAlias = int | Fraction

_interned: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()
_interning = threading.Lock()
_NO_SYMBOLS: frozenset[Sym] = frozenset()


@cache
def _kind(name: str) -> frozenset[str]:
    return frozenset([name])


class UndefinedError(ArithmeticError):
    """An expression has no value, as with 1/0."""


class TooLargeError(ArithmeticError):
    """A number or an expansion would pass the solver's limits."""


class Expr:
    """Operators build a node and work nothing out."""

    __slots__: tuple[str, ...] = ("__weakref__", "args", "children", "kinds", "leaves", "symbols")
    args: tuple[Any, ...]
    children: tuple[Expr, ...]
    symbols: frozenset[Sym]
    kinds: frozenset[str]  # the names of every class, function and constant at or below this node
    leaves: int

    def __new__(cls, *args: Any) -> Self:
        key = (cls, *args)
        if (known := _interned.get(key)) is not None:
            return known
        node = object.__new__(cls)
        node.args = args
        for name, value in zip(cls.__slots__, args, strict=False):
            setattr(node, name, value)
        symbols = frozenset([node]) if isinstance(node, Sym) else _NO_SYMBOLS
        kinds = _kind(args[0] if cls is Call or cls is Const else cls.__name__)
        node.children = tuple([arg for arg in args if isinstance(arg, Expr)])
        leaves = 0
        for child in node.children:  # sharing a child's set where it will do saves both time and memory
            symbols = child.symbols if symbols <= child.symbols else symbols | child.symbols
            kinds = kinds if child.kinds <= kinds else kinds | child.kinds
            leaves += child.leaves
        node.symbols, node.kinds, node.leaves = symbols, kinds, leaves or 1
        with _interning:
            return _interned.setdefault(key, node)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.args))})"

    def __add__(self, other: Expr | Rational) -> Expr:
        return Add(self, _expr(other))

    def __radd__(self, other: Rational) -> Expr:
        return Add(number(other), self)

    def __sub__(self, other: Expr | Rational) -> Expr:
        return Add(self, Neg(_expr(other)))

    def __rsub__(self, other: Rational) -> Expr:
        return Add(number(other), Neg(self))

    def __mul__(self, other: Expr | Rational) -> Expr:
        return Mul(self, _expr(other))

    def __rmul__(self, other: Rational) -> Expr:
        return Mul(number(other), self)

    def __truediv__(self, other: Expr | Rational) -> Expr:
        return Div(self, _expr(other))

    def __rtruediv__(self, other: Rational) -> Expr:
        return Div(number(other), self)

    def __pow__(self, other: Expr | Rational) -> Expr:
        return Pow(self, _expr(other))

    def __neg__(self) -> Expr:
        return Neg(self)


# A recent node is found without running any Python. As a decorator, this would hide the nodes' types from mypy.
Expr.__new__ = staticmethod(lru_cache(maxsize=16384)(Expr.__new__))  # type: ignore[method-assign, assignment]


class Num(Expr):
    """A whole number or a decimal, never negative. `number` builds any other rational."""

    __match_args__ = ("value",)
    __slots__ = __match_args__
    value: Rational


class Sym(Expr):
    __match_args__ = ("name",)
    __slots__ = __match_args__
    name: str


class Const(Expr):
    __match_args__ = ("name",)
    __slots__ = __match_args__
    name: str


class Root(Expr):
    """A number from the fallback that has no tree of its own: its SymPy text, and its real and imaginary digits."""

    __match_args__ = ("text", "real", "imaginary")
    __slots__ = __match_args__
    text: str
    real: str
    imaginary: str


class Foreign(Expr):
    """An answer from the fallback, with special functions in it, that can only be shown."""

    __match_args__ = ("text", "latex")
    __slots__ = __match_args__
    text: str
    latex: str


class Add(Expr):
    __slots__ = ()
    __match_args__ = ("children",)


class Mul(Expr):
    __slots__ = ()
    __match_args__ = ("children",)


class Neg(Expr):
    __match_args__ = ("inner",)
    __slots__ = __match_args__
    inner: Expr


class Div(Expr):
    __match_args__ = ("top", "bottom")
    __slots__ = __match_args__
    top: Expr
    bottom: Expr


class Pow(Expr):
    """Roots too: an odd root of a negative number is real."""

    __match_args__ = ("base", "exponent")
    __slots__ = __match_args__
    base: Expr
    exponent: Expr


class Call(Expr):
    """A function of one argument. `log` has its base as a second."""

    __match_args__ = ("name", "argument")
    __slots__ = __match_args__
    name: str
    argument: Expr

    @property
    def base(self) -> Expr:
        return self.args[2] if self.name == "log" else E


class Derivative(Expr):
    __match_args__ = ("body", "variable", "order")
    __slots__ = __match_args__
    body: Expr
    variable: Sym
    order: int


class Integral(Expr):
    """A definite one has its two limits as further arguments."""

    __match_args__ = ("body", "variable")
    __slots__ = __match_args__
    body: Expr
    variable: Sym

    @property
    def limits(self) -> tuple[Expr, ...]:
        return self.children[2:]


class Limit(Expr):
    """`side` is "+" from the right, "-" from the left, or "" from both."""

    __match_args__ = ("body", "variable", "point", "side")
    __slots__ = __match_args__
    body: Expr
    variable: Sym
    point: Expr
    side: str


class Sum(Expr):
    __match_args__ = ("body", "variable", "first", "last")
    __slots__ = __match_args__
    body: Expr
    variable: Sym
    first: Expr
    last: Expr


class Factorial(Expr):
    __match_args__ = ("inner",)
    __slots__ = __match_args__
    inner: Expr


class Binomial(Expr):
    __match_args__ = ("top", "bottom")
    __slots__ = __match_args__
    top: Expr
    bottom: Expr


class Percent(Expr):
    __match_args__ = ("inner",)
    __slots__ = __match_args__
    inner: Expr


class Matrix(Expr):
    """Its entries follow `width`, row by row. `matrix` builds one from rows. In a product, the order matters."""

    __match_args__ = ("width",)
    __slots__ = __match_args__
    width: int

    @property
    def rows(self) -> tuple[tuple[Expr, ...], ...]:
        return tuple(self.children[start : start + self.width] for start in range(0, len(self.children), self.width))


class MatrixCall(Expr):
    """`name` is one of det, transpose, trace and rank."""

    __match_args__ = ("name", "argument")
    __slots__ = __match_args__
    name: str
    argument: Expr


class Relation(Expr):
    """`op` is one of = != < <= > >=."""

    __match_args__ = ("op", "left", "right")
    __slots__ = __match_args__
    op: str
    left: Expr
    right: Expr

    @property
    def difference(self) -> Expr:
        return self.left if self.right is ZERO else self.left - self.right

    def swapped(self) -> Relation:
        return Relation(MIRRORED[self.op], self.right, self.left)


MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
TRIG = frozenset(["sin", "cos", "tan", "sec", "csc", "cot"])
INVERSE_TRIG = frozenset("a" + name for name in TRIG)
HYPERBOLIC = frozenset(name + "h" for name in TRIG)
INVERSE_HYPERBOLIC = frozenset(["asinh", "acosh", "atanh"])
LOGS = frozenset(["ln", "log"])
CALCULUS = frozenset(["Derivative", "Integral", "Limit", "Sum"])  # the nodes that have a variable of their own
FUNCTIONS = TRIG | INVERSE_TRIG | HYPERBOLIC | INVERSE_HYPERBOLIC | LOGS | {"abs"}

UNSTATED = Sym("?")  # the variable of y', or of an integral with no dx, until the whole problem is known
ZERO, ONE, TWO, TEN = Num(0), Num(1), Num(2), Num(10)
HALF = Div(ONE, TWO)
PI, E, IMAGINARY, INFINITY = Const("pi"), Const("e"), Const("i"), Const("oo")


def ratio(top: Rational, bottom: Rational = 1) -> Rational:
    """An exact quotient, kept as an `int` where it can be, since those are much faster."""
    if not bottom:
        raise UndefinedError("division by zero")
    if type(top) is int and type(bottom) is int and not top % bottom:
        return top // bottom
    value = top if bottom == 1 else Fraction(top, bottom)
    return value.numerator if value.denominator == 1 else value


def magnitude(value: Rational) -> Rational:
    """`abs`, in a form that keeps its type."""
    return -value if value < 0 else value


def number(value: Rational) -> Expr:
    top, bottom = value.numerator, value.denominator
    size = Num(abs(top)) if bottom == 1 else Div(Num(abs(top)), Num(bottom))
    return Neg(size) if top < 0 else size


def _expr(value: Expr | Rational) -> Expr:
    return value if isinstance(value, Expr) else number(value)


def literal(expr: Expr) -> Rational | None:
    """The value of what is written as a single number, such as 3, 0.5 or -2/3."""
    if type(expr) is Num:
        return expr.args[0]
    if type(expr) is Neg:
        return None if (value := literal(expr.inner)) is None else -value
    if type(expr) is Div and type(expr.bottom) is Num and expr.bottom is not ZERO:
        return None if (value := literal(expr.top)) is None else ratio(value, expr.bottom.value)
    return None


def equation(left: Expr, right: Expr | Rational = 0) -> Relation:
    return Relation("=", left, _expr(right))


def matrix(rows: Sequence[Sequence[Expr]]) -> Matrix:
    return Matrix(len(rows[0]), *(entry for row in rows for entry in row))


def sqrt(expr: Expr) -> Expr:
    return Pow(expr, HALF)


def ln(expr: Expr) -> Expr:
    return Call("ln", expr)


def log(expr: Expr, base: Expr) -> Expr:
    return ln(expr) if base is E else Call("log", expr, base)


def total(terms: Iterable[Expr]) -> Expr:
    """One flat sum, without zeros."""
    flat = [part for term in terms for part in addends(term) if part is not ZERO]
    return Add(*flat) if len(flat) > 1 else flat[0] if flat else ZERO


def product(factors: Iterable[Expr]) -> Expr:
    """One flat product, without ones, and with its sign in front."""
    flat: list[Expr] = []
    negative = False
    for factor in factors:
        if isinstance(factor, Neg):
            negative, factor = not negative, factor.inner
        flat += [part for part in (factor.children if isinstance(factor, Mul) else (factor,)) if part is not ONE]
    size = Mul(*flat) if len(flat) > 1 else flat[0] if flat else ONE
    return Neg(size) if negative else size


def negated(expr: Expr) -> Expr:
    return expr.inner if isinstance(expr, Neg) else expr if expr is ZERO else Neg(expr)


def addends(expr: Expr) -> tuple[Expr, ...]:
    return expr.children if type(expr) is Add else (expr,)


def walk(expr: Expr) -> Iterator[Expr]:
    """Every node, outermost first and from left to right."""
    stack = [expr]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.children))


def calls(expr: Expr, names: Iterable[str], symbol: Sym) -> list[Call]:
    """The different calls of these functions whose arguments hold `symbol`."""
    if expr.kinds.isdisjoint(names):
        return []
    found = (node for node in walk(expr) if isinstance(node, Call) and node.name in names and symbol in node.symbols)
    return list(dict.fromkeys(found))


def rewrite(expr: Expr, change: Callable[[Expr], Expr | None]) -> Any:
    """Replace each outermost node for which `change` gives something."""
    if (changed := change(expr)) is not None:
        return changed
    if not expr.children:
        return expr
    return type(expr)(*[rewrite(arg, change) if isinstance(arg, Expr) else arg for arg in expr.args])


def substitute(expr: Expr, replacements: Mapping[Any, Expr]) -> Any:
    return rewrite(expr, replacements.get)


def fresh_symbol(taken: Iterable[Sym], letters: Iterable[str] = "uvwtspq") -> Sym:
    names = {symbol.name for symbol in taken}
    choices = [*letters]
    choices += [f"{choices[0]}{index}" for index in range(1, len(names) + 2)]
    return Sym(next(name for name in choices if name not in names))
