"""States and moves as rows of numbers. Changing these means raising `FORMAT_VERSION` and training again."""

import math
from functools import lru_cache
from operator import sub
from typing import TypeAlias

from abacist.solver.calculus_focus import Operation
from abacist.solver.focus import Focus, Line
from abacist.solver.problem import Problem
from abacist.solver.state import Move
from abacist.solver.tree import (
    HYPERBOLIC,
    INVERSE_TRIG,
    LOGS,
    ZERO,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Integral,
    Mul,
    Neg,
    Num,
    Pow,
    Relation,
    Sym,
    addends,
    literal,
    walk,
)

Features: TypeAlias = list[float]

_FOCUS_KINDS = ("line", "settled", "system", "derivative", "integral", "returning", "recurring", "ode")
_OPERATIONS = ("Integral", "Derivative")
_FAMILIES = (
    dict.fromkeys(LOGS, "log")
    | dict.fromkeys(INVERSE_TRIG, "inverse")
    | dict.fromkeys(HYPERBOLIC, "hyperbolic")
    | {"abs": "abs", "sin": "sin", "cos": "cos", "tan": "tan", "cot": "tan", "sec": "sec", "csc": "sec"}
)
_COUNTS = (
    *dict.fromkeys(sorted(_FAMILIES.values())),
    *("unknown", "terms", "products", "bracket", "denominator", "sum below", "fraction", "minus", "digits", "rate"),
    *("root", "root of sum", "exponential", "odd power", "even power", "power of x", "degree", "calls", "arguments"),
    "nested",
)
_NOTHING = [0.0] * len(_COUNTS)
STATE_SIZE = len(_FOCUS_KINDS) + 18 + len(_COUNTS)
MOVE_SIZE = 2 * STATE_SIZE + len(_COUNTS) + 5
FINISHES = MOVE_SIZE - 1  # the place of the feature that says that a move leaves nothing to do


def state_features(problem: Problem, unfinished: list[Focus]) -> Features:
    """The shape of what is in focus, and how much else is left to do."""
    if not unfinished:
        return [0.0] * STATE_SIZE
    focus = unfinished[0]
    lines = [line for each in unfinished for line in each.case.lines]
    pending = [node for line in lines if not line.kinds.isdisjoint(_OPERATIONS) for node in _operations(line)]
    subject = focus.subject
    left, right = subject.children if isinstance(subject, Relation) else (subject, ZERO)
    unknowns = _unknowns(focus)
    amounts = [
        subject.leaves,
        sum(line.leaves for line in lines),
        len(unfinished),
        len(focus.case.lines),
        sum(len(line.symbols.intersection(problem.unknowns)) for line in focus.case.lines),
        sum(isinstance(line, Relation) and isinstance(line.left, Sym) for line in focus.case.lines),
        len(focus.case.substitutions),
        len(focus.case.before_parts),
        len(pending),
        sum(node.leaves for node in pending),
        len(addends(left)),
        len(addends(right)),
        len(problem.parameters),
        right is ZERO,
        not right.symbols.isdisjoint(unknowns),
        isinstance(subject, Relation) and subject.op != "=",
        focus.is_ready,
        any(isinstance(part, Relation) and "Derivative" in part.kinds for part in problem.parts),
    ]
    return [
        *(float(focus.kind == kind) for kind in _FOCUS_KINDS),
        *map(math.log1p, amounts),
        *_shape(subject, unknowns),
    ]


def move_features(before: Features, after: Features, move: Move, focus: Focus) -> Features:
    """The rule's name is not here: the policy looks that up in a table of its own."""
    choice = _shape(move.choice, _unknowns(focus)) if move.choice else _NOTHING
    share = move.choice.leaves / focus.subject.leaves if move.choice else 0.0
    details = [move.awkwardness / 2, len(move.branches) / 2, len(move.asides) / 2, min(share, 2), float(not any(after))]
    return [*before, *map(sub, after, before), *choice, *details]


def _unknowns(focus: Focus) -> frozenset[Sym]:
    return frozenset([focus.x] if isinstance(focus, Line | Operation) else focus.problem.unknowns)


@lru_cache(maxsize=4096)
def _operations(line: Expr) -> list[Expr]:
    return [node for node in walk(line) if isinstance(node, Integral | Derivative)]


@lru_cache(maxsize=4096)
def _shape(expr: Expr, unknowns: frozenset[Sym]) -> Features:
    counts: dict[str, float] = dict.fromkeys(_COUNTS, 0)
    found: set[Call] = set()
    for node in walk(expr):
        kind = type(node)
        if kind is Num:
            counts["digits"] = max(counts["digits"], min(node.args[0].numerator.bit_length() / 3, 10))
        elif kind is Neg:
            counts["minus"] += 1
        elif kind is Div and node.args[1].symbols.isdisjoint(unknowns):
            counts["fraction"] += 1
        elif node.symbols.isdisjoint(unknowns):
            continue
        elif isinstance(node, Call):
            found.add(node)
            counts[_FAMILIES.get(node.name, "inverse")] += 1
            counts["nested"] += node.argument.leaves - 1
        else:
            _count(node, unknowns, counts)
    counts["calls"], counts["arguments"] = len(found), len({call.argument for call in found})
    return list(map(math.log1p, counts.values()))


def _count(node: Expr, unknowns: frozenset[Sym], counts: dict[str, float]) -> None:
    match node:
        case Sym():
            counts["unknown"] += 1
        case Add(terms):
            counts["terms"] += len(terms)
        case Mul(factors):
            counts["products"] += sum(not factor.symbols.isdisjoint(unknowns) for factor in factors) - 1
            counts["bracket"] += sum(type(factor) is Add for factor in factors)
        case Div(_, bottom):
            counts["denominator"] += 1
            counts["sum below"] += "Add" in bottom.kinds
        case Derivative(_, _, order):
            counts["rate"] += order
        case Pow(base, exponent):
            power = literal(exponent)
            if power is None:
                counts["exponential"] += 1
            elif power.denominator > 1:
                counts["root of sum" if type(base) is Add else "root"] += 1
            else:
                counts["power of x" if type(base) is Sym else "odd power" if power % 2 else "even power"] += 1
                counts["bracket"] += type(base) is Add
                counts["degree"] = max(counts["degree"], min(abs(int(power)), 20))
