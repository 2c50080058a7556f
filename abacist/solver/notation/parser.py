"""Tokens to trees, by the grammar in grammar.lark. Nothing is evaluated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import lark

from abacist.errors import InputError
from abacist.solver.notation.grouping import grouped
from abacist.solver.notation.names import MATRIX_FUNCTIONS
from abacist.solver.notation.source import Source
from abacist.solver.notation.stray_words import refuse_words
from abacist.solver.notation.tokens import Token, Tokenizer
from abacist.solver.tree import (
    FUNCTIONS,
    INFINITY,
    ONE,
    PI,
    TEN,
    UNSTATED,
    Add,
    Binomial,
    Call,
    Const,
    Derivative,
    Div,
    E,
    Expr,
    Factorial,
    Integral,
    Limit,
    Matrix,
    MatrixCall,
    Mul,
    Neg,
    Num,
    Percent,
    Pow,
    Relation,
    Sum,
    Sym,
    literal,
    ratio,
    rewrite,
    walk,
)

MAX_DEPTH = 64
MAX_ORDER = 20
LOOSE_DIVISOR = "a/bc is read as (a/b)·c. For the other meaning, write a/(bc)."
FROM_DEGREES = "Degrees are turned into radians."


@dataclass(frozen=True)
class Parsed:
    """Alternatives joined by "or", each a list of relations or bare expressions joined by "and"."""

    clauses: list[list[Expr]]
    notes: list[str]


class Application(Expr):
    """A function that the text defines, with its arguments after `order`. That counts primes; -1 is the inverse."""

    __match_args__ = ("name", "order")
    __slots__ = __match_args__
    name: str
    order: int


def parse(source: Source, declared: frozenset[str] = frozenset(), functions: frozenset[str] = frozenset()) -> Parsed:
    """`declared` names are never split into letters. `functions` are applied to a bracket, not multiplied by it."""
    tokenizer = Tokenizer(source, declared)
    tokens = tokenizer.run()
    refuse_words(tokenizer)
    tokens = grouped(tokens, source, functions)
    if not tokens:
        raise InputError("There is no problem here to solve.")
    try:
        clauses: Any = _parser().parse(tokens)
    except lark.UnexpectedToken as error:
        raise _explained(error.token, tokens, source) from None
    if any(_depth(part) > MAX_DEPTH for clause in clauses for part in clause):
        raise InputError(f"The problem is nested more than {MAX_DEPTH} deep.")
    return Parsed(clauses, [*tokenizer.notes, *_assumptions(tokens)])


def parse_expression(text: str) -> Expr:
    """One expression or relation, in which `e` is Euler's number."""
    match parse(Source.of(text)).clauses:
        case [[expr]]:
            return rewrite(expr, {Sym("e"): E}.get)  # type: ignore[arg-type]
    raise InputError(f"Expected one expression, not {text!r}.")


def differential_of(symbol: Sym) -> Sym:
    return Sym("d " + symbol.name)


def _explained(bad: lark.Token, tokens: list[Token], source: Source) -> InputError:
    if bad.type in ("$END", "_END"):
        return source.error("Something is missing at the end", tokens[-1].end)
    return source.error(f"I didn't expect {bad.value!r} here", bad.start_pos or 0)


def _assumptions(tokens: list[Token]) -> Iterator[str]:
    kinds = " ".join(token.kind if token.text != "log" else "LOG" for token in tokens) + " "
    if kinds.count("LOG") > kinds.count("LOG _SUB") + kinds.count("_COMMA"):
        yield "log is read as base 10. Write ln for base e."
    for index, token in enumerate(tokens):
        if token.kind == "OVER" and (after := _after_divisor(tokens[index + 1 : index + 8])):
            is_whole = token.text == "÷" and after != "_OPEN"
            yield "a ÷ bc is read as a/(bc). For the other meaning, write a ÷ b × c." if is_whole else LOOSE_DIVISOR
    if any(f"{function} NAME OVER NUMBER" in kinds for function in ("FUNC", "LOG")):
        yield "sin x/2 is read as (sin x)/2. For the other meaning, write sin(x/2)."
    if "DEGREES" in kinds:
        yield FROM_DEGREES


def _after_divisor(tokens: list[Token]) -> str | None:
    """The kind of token that touches a number or a letter, or a power of one, with no operator between."""
    kinds = " ".join(token.kind for token in tokens)
    match = re.match(r"(?:NUMBER|NAME)(?: _POW (?:NUMBER|_OPEN NUMBER _CLOSE))? (NAME|_OPEN|CONSTANT)", kinds)
    return match[1] if match else None


def _depth(expr: Expr) -> int:
    depth, level = 0, [expr]
    while level and depth <= MAX_DEPTH:
        depth, level = depth + 1, [child for node in level for child in node.children]
    return depth


class _Lexer(lark.lexer.Lexer):
    def __init__(self, _: Any) -> None:
        pass

    def lex(self, tokens: list[Token]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(token.kind, token.text, token.start) for token in tokens)


@cache
def _parser() -> lark.Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr", lexer=_Lexer, transformer=_Builder())


def _order(text: str) -> int:
    if len(text) > 3 or not 1 <= int(text) <= MAX_ORDER:
        raise InputError(f"The order of a derivative must be from 1 to {MAX_ORDER}.")
    return int(text)


def _primes(text: str) -> int:
    return _order(str(text.count("'") or (2 if text == '"' else 1 if text else 0)))


def _times(factors: list[Expr]) -> Expr:
    return Mul(*factors) if len(factors) > 1 else factors[0] if factors else ONE


def _divisor(sign: str, rest: list[Any]) -> Expr:
    """Take it from the end of `rest`. 1 ÷ 2/3 divides by the fraction, and 6x² ÷ 2x by the whole of 2x."""
    factors = [rest.pop()]
    while sign == "÷" and rest and isinstance(rest[-1], Expr) and rest[-1].symbols and not isinstance(rest[-1], Add):
        factors.append(rest.pop())
    if sign != "/" and rest and rest[-1] == "/":
        rest.pop()
        return Div(_times(factors), rest.pop())
    return _times(factors)


def _without(differential: Sym, expr: Expr) -> Expr:
    def drop(node: Expr) -> Expr | None:
        if isinstance(node, Mul) and differential in node.children:
            return _times([factor for factor in node.children if factor is not differential])
        return ONE if node is differential else None

    return rewrite(expr, drop)


@lark.v_args(inline=True)
class _Builder(lark.Transformer):
    """One method for each rule of the grammar."""

    def start(self, *clauses: list[Expr]) -> list[list[Expr]]:
        return list(clauses)

    def clause(self, *chains: list[Expr]) -> list[Expr]:
        return [part for chain in chains for part in chain]

    def chain(self, *parts: Any) -> list[Expr]:
        links = [Relation(str(parts[k]), parts[k - 1], parts[k + 1]) for k in range(1, len(parts), 2)]
        return [*links] or [parts[0]]

    def sum(self, first: Expr, *rest: Any) -> Expr:
        return Add(first, *map(self.sign, rest[::2], rest[1::2]))

    def sign(self, sign: str, value: Expr) -> Expr:
        return Neg(value) if sign == "-" else value

    def product(self, *parts: Any) -> Expr:
        factors: list[Expr] = []
        rest = list(reversed(parts))
        while rest:
            part = rest.pop()
            if not isinstance(part, lark.Token):
                factors.append(part)
            elif part.type == "OVER":
                factors = [Div(_times(factors), _divisor(str(part), rest))]
        return _times(factors)

    def power(self, base: Expr, exponent: Expr) -> Expr:
        return Pow(base, exponent)

    def number(self, text: str) -> Expr:
        if text.isdigit():
            return Num(int(text))
        return Num(ratio(Fraction(text)))

    def _operand(self, part: Any) -> Expr:
        if isinstance(part, Expr):
            return part
        return {"NUMBER": self.number, "FRACTION": self.fraction}.get(part.type, self.name)(part)

    def percent(self, part: Any, _: str) -> Expr:
        return Percent(self._operand(part))

    def factorial(self, part: Any, _: str) -> Expr:
        return Factorial(self._operand(part))

    def choose(self, top: Expr, bottom: Expr) -> Expr:
        return Binomial(top, bottom)

    def binom(self, _: str, top: Expr, bottom: Expr) -> Expr:
        return Binomial(top, bottom)

    def matrix(self, shape: str, *entries: Expr) -> Expr:
        width, _, bars = shape.partition(" ")
        return MatrixCall("det", Matrix(int(width), *entries)) if bars else Matrix(int(width), *entries)

    def application(self, name: str, primes: str | None, *arguments: Expr) -> Expr:
        return Application(str(name), -1 if primes == "-1" else _primes(primes) if primes else 0, *arguments)

    def inverse(self, name: str) -> Expr:
        return Application(str(name), -1)

    def limit(self, head: str, point: Expr, body: Expr) -> Expr:
        variable, _, side = head.partition(" ")
        return Limit(body, Sym(variable), point, side)

    def series(self, index: str, *parts: Expr) -> Expr:
        *ends, body = parts
        return Sum(body, Sym(str(index)), *ends) if ends else Sum(body, UNSTATED, ONE, INFINITY)

    def number_times(self, text: str, group: Expr) -> Expr:
        return Mul(self.number(text), group)

    def degrees(self, text: str, _: str) -> Expr:
        return self.number(text) * PI / 180

    def fraction(self, text: str) -> Expr:
        whole, top, bottom = (Num(int(part)) for part in text.split())
        return Add(whole, Div(top, bottom)) if whole.value else Div(top, bottom)

    def frac(self, _: str, top: Expr, bottom: Expr) -> Expr:
        return Div(top, bottom)

    def name(self, text: str) -> Expr:
        return Sym(str(text))

    def constant(self, text: str) -> Expr:
        return Const(str(text))

    def bars(self, inner: Expr) -> Expr:
        return Call("abs", inner)

    def root(self, index: str, radicand: Expr) -> Expr:
        return Pow(radicand, Div(ONE, Num(int(index[:9])) if index.isdigit() else Sym(str(index))))

    def head(self, name: str, base: Expr | None, power: Expr | None) -> tuple[str, Expr | None, Expr | None]:
        if power is not None and literal(power) == -1 and f"a{name}" in FUNCTIONS:
            return f"a{name}", base, None
        return str(name), base, power

    def applied(self, head: tuple[str, Expr | None, Expr | None], argument: Expr, second: Expr | None = None) -> Expr:
        name, base, power = head
        if (base and second) or ((base or second) and name not in ("log", "root", "binomial")):
            raise InputError(f"{name} takes just one argument.")
        value: Expr
        if name in ("log", "lg"):
            value = Call("log", argument, base or second or TEN)
        elif name == "binomial":
            if not second:
                raise InputError("binomial takes two arguments.")
            value = Binomial(argument, second)
        elif name == "factorial":
            value = Factorial(argument)
        elif name in MATRIX_FUNCTIONS:
            value = MatrixCall(name, argument)
        elif name == "root":
            value = Pow(argument, 1 / (base or second or Num(2)))
        else:
            value = Pow(E, argument) if name == "exp" else Call(name, argument)
        return value if power is None else Pow(value, power)

    def primed(self, body: Any, primes: str) -> Expr:
        return Derivative(self._operand(body), UNSTATED, _primes(primes))

    def rate(self, text: str) -> Expr:
        function, variable, order = text.split()
        return Derivative(Sym(function), Sym(variable), _order(order))

    def derive(self, text: str, body: Expr) -> Expr:
        variable, order = text.split()
        return Derivative(body, Sym(variable), _order(order))

    def differential(self, name: str) -> Expr:
        return differential_of(Sym(str(name)))

    def bounds(self, lower: Expr, upper: Expr) -> tuple[Expr, Expr]:
        return lower, upper

    def integral(self, *parts: Any) -> Expr:
        body, *limits = (parts[1], *parts[0]) if isinstance(parts[0], tuple) else parts
        marks = [node for node in walk(body) if isinstance(node, Sym) and node.name.startswith("d ")]
        if len(marks) > 1:
            raise InputError("An integral takes one variable.")
        if not marks:
            return Integral(body, UNSTATED, *limits)
        return Integral(_without(marks[0], body), Sym(marks[0].name[2:]), *limits)
