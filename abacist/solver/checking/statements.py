"""A line of working as a statement about the unknowns, which is true or false at each point."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, product

from abacist.errors import InputError
from abacist.solver.algebra.precise import Point, Value, constant_value, divide, inexact
from abacist.solver.notation.parser import parse
from abacist.solver.notation.source import Source
from abacist.solver.tree import IMAGINARY, E, Expr, Relation, Sym, equation, substitute

Clause = tuple[Relation, ...]
Values = Mapping[Sym, Value]

_NOTHING = re.compile(
    r"(?:there (?:is|are) |it has |this has )?no (?:real |such )?(?:solutions?|roots?|answer|values?|boundary points?)"
    r"(?: exists?)?"
    r"|none|impossible|contradiction|(?:the )?empty set|[∅Ø]|\{ ?\}|\\(?:emptyset|varnothing)"
    r"|(?:原?方程组?)?(?:无|没有)(?:实数?)?[解根]",
    re.I,
)
_EVERYTHING = re.compile(
    r"(?:[a-z] (?:is|can be|=) )?(?:(?:true for )?(?:all|any|every) (?:reals?|values?|[a-z]\b)"
    r"(?: numbers?| values?)?(?: of [a-z])?"
    r"|always true|infinitely many solutions|identity|(?:[a-z] ?(?:∈|in) ?)?R|全体实数|任意实数|恒成立)"
    r"(?: except (?P<holes>.+))?",
    re.I,
)
_ANY_INTEGER = re.compile(
    r"[,;(]? ?(?:for |where )?(?:(?:any|all|every) integers? [a-z]|[a-z] ?(?:∈|in|\\in) ?(?:Z|\\mathbb\{Z\})"
    r"|[a-z] (?:is )?(?:an|any) integer|[a-z] ?[为是]整数)\)?",
    re.I,
)
_MEMBER = re.compile(r"^[A-Za-z] ?(?:∈|\bin\b|\\in\b|=(?= ?\\?\{)) ?")


@dataclass(frozen=True)
class Statement:
    """Clauses joined by "or". With none it is never true, and an empty clause is always true."""

    clauses: tuple[Clause, ...]
    counter: Sym | None = None  # it holds if it does for some whole value of this
    is_complex: bool = False

    @cached_property
    def relations(self) -> list[Relation]:
        return list(dict.fromkeys(chain(*self.clauses)))

    @cached_property
    def symbols(self) -> frozenset[Sym]:
        return frozenset[Sym]().union(*(each.symbols for each in self.relations)) - {self.counter}

    @property
    def is_equation(self) -> bool:
        """Whether each alternative holds an equation."""
        return bool(self.clauses) and all(any(each.op == "=" for each in clause) for clause in self.clauses)

    def is_solved(self, unknowns: Sequence[Sym]) -> bool:
        """Whether it is written as an answer, with each unknown alone on one side."""
        return all(
            any(side in unknowns and side not in other.symbols for side, other in (each.children, each.children[::-1]))
            for each in self.relations
        )

    def holds(self, values: Values) -> bool:
        return any(
            Point({**values, **count}, complex_allowed=self.is_complex).satisfies(*clause)
            for clause in self.clauses
            for count in self._counts(clause, values)
        )

    def with_clauses(self, clauses: Sequence[Sequence[Relation]]) -> "Statement":
        return Statement(tuple(map(tuple, clauses)), self.counter, self.is_complex)

    def substituted(self, changes: Mapping[Expr, Expr] | Mapping[Sym, Expr]) -> "Statement":
        return self.with_clauses([[substitute(each, changes) for each in clause] for clause in self.clauses])

    def _counts(self, clause: Clause, values: Values) -> Iterator[dict[Sym, int]]:
        """The whole numbers that are worth trying: those near where a relation's two sides would meet."""
        counted = [each for each in clause if self.counter in each.symbols]
        if not counted or self.counter is None:
            yield {}
            return
        try:
            at_0, at_1, at_2 = (inexact(Point({**values, self.counter: k}).gap(counted[0])) for k in range(3))
            is_linear = abs(at_2 - 2 * at_1 + at_0) < 1e-30
            middle = round(float(divide(at_0, at_0 - at_1)))
        except ArithmeticError:
            is_linear = False
        yield from ({self.counter: k} for k in (range(middle - 1, middle + 2) if is_linear else range(-40, 41)))


def read_parts(text: str, is_complex: bool = False) -> list[list[Expr]]:
    """Alternatives of relations or bare expressions, in which e is Euler's number. Raises `InputError`."""
    constants: dict[Expr, Expr] = {Sym("e"): E} | ({Sym("i"): IMAGINARY} if is_complex else {})
    text = re.sub(r"≈|~=?|\\approx|≃", "=", text).replace("…", "").replace("...", "")
    return [[substitute(part, constants) for part in clause] for clause in parse(Source.of(text)).clauses]


@lru_cache(maxsize=256)
def read_clauses(text: str, unknowns: tuple[Sym, ...], is_complex: bool = False) -> tuple[Clause, ...]:
    """Also reads what only answers use: ±, lists of roots, intervals, pairs, and "no solution"."""
    text = re.sub(r"\\(?:left|right)\b|\\[,;! ]|\\quad", " ", _ANY_INTEGER.sub("", text))
    text = re.sub(r"\\text\{([^{}]*)\}", r" \1 ", text).strip()
    text = re.sub(r",? ?\b[a-z] (?:is free|is arbitrary|can be anything)", "", text) if len(unknowns) > 1 else text
    text = re.sub(r"或者?", " or ", text).replace("且", " and ")
    if _NOTHING.fullmatch(text):
        return ()
    if match := _EVERYTHING.fullmatch(text):
        holes = read_clauses(match["holes"], unknowns) if match["holes"] else ()
        return (tuple(Relation("!=", *each.children) for clause in holes for each in clause),)
    if len(unknowns) == 1:
        name = re.escape(unknowns[0].name)
        text = re.sub(rf"(?<![A-Za-z]){name}_?(?:\{{\d(?:, ?\d)?\}}|\d(?:,\d)?)(?= ?[=≈])", unknowns[0].name, text)
    alternatives = [
        part for each in _split(text, r"\bor\b|∨|∪|\\cup|(?<=[\])] )U(?= [\[(])") for part in _with_each_sign(each)
    ]
    found: list[Clause] = []
    for alternative in alternatives:
        for parts in read_parts(_in_relations(alternative, unknowns), is_complex):
            clauses = _as_clauses(parts, unknowns, found[-1] if found else ())
            is_two_rays = "," in alternative and len(parts) == 2 and _face_apart(*parts)
            found += [(each,) for each in clauses[0]] if is_two_rays else clauses
    return tuple(dict.fromkeys(found))


def split_chain(text: str) -> list[str]:
    """x = (4 ± 2)/2 = 3 or 1 makes two claims about x."""
    name, *values = _split(text, r"(?<![<>!])=|≈")
    is_chain = (
        len(values) > 1
        and re.fullmatch(r"[^\W\d]\w{0,2}|[a-z]_\S+", name)
        and not any(len(_split(value, r"\bor\b|\band\b|[,;<>或]")) > 1 for value in values[:-1])
    )
    return [f"{name} = {value}" for value in values] if is_chain else [text]


def _split(text: str, separator: str) -> list[str]:
    """At each separator that is outside all brackets."""
    pieces, start = [], 0
    for match in re.finditer(separator, text):
        before = text[: match.start()]
        if sum(map(before.count, "([{")) == sum(map(before.count, ")]}")):
            pieces.append(text[start : match.start()].strip())
            start = match.end()
    return [*pieces, text[start:].strip()]


def _with_each_sign(text: str) -> list[str]:
    """All the ± of one relation go together, but x = ±1, y = ±2 is four points."""
    text = re.sub(r"\\pm|\+/?-(?<=\+/-)|(?<![\w)] )(?<![\w)])\+-|(?<= )\+-(?= )", "±", text).replace("\\mp", "∓")
    if not re.search("[±∓]", text):
        return [text]
    signs = [str.maketrans("±∓", "+-"), str.maketrans("±∓", "-+")]
    choices = [dict.fromkeys(part.translate(each) for each in signs) for part in _split(text, ",|;")[:6]]
    return [", ".join(parts) for parts in product(*choices)]


def _in_relations(text: str, unknowns: Sequence[Sym]) -> str:
    """An interval, a set, a point or a case, in words that the parser knows."""
    text = re.sub(r"\((?:if|when|for) (.*)\)$|,? (?:if|when|provided that) (.*)$", lambda m: f", {m[1] or m[2]}", text)
    names = [x.name for x in unknowns]
    text = re.sub(r"^\(" + ", ?".join(map(re.escape, names)) + r"\) ?= ?(?=\()", "", text) if len(names) > 1 else text
    bare = _MEMBER.sub("", text)
    if match := re.fullmatch(r"\\?\{(?:[a-z] ?[|:])?(.*?)\\?\}", bare):
        return match[1]
    if bare[:1] in "([" and bare[-1:] in ")]" and _split(bare, r"[-+*/^=<>,]") == [bare]:
        items = _split(bare[1:-1], ",")
        if re.search("[=<>]", bare):
            return bare[1:-1]
        if len(names) == len(items) > 1:
            return ", ".join(f"{name} = {item}" for name, item in zip(names, items, strict=True))
        if len(items) == 2 and len(names) == 1:
            low, high = ("<" + "=" * (bracket in "[]") for bracket in (bare[0], bare[-1]))
            bounds = [f"{items[0]} {low} {names[0]}", f"{names[0]} {high} {items[1]}"]
            return ", ".join(each for each in bounds if not re.search("∞|oo|inf", each)) or "0 = 0"
    return text


def _face_apart(first: Expr, second: Expr) -> bool:
    """In x < -3, x > 3 the comma can only mean "or"."""
    match sorted([first, second], key=lambda part: part.args[:1] if isinstance(part, Relation) else ()):
        case [Relation("<" | "<=", Sym() as x, high), Relation(">" | ">=", y, low)] if x is y:
            return (constant_value(low - high) or 0) > 0
    return False


def _as_clauses(parts: list[Expr], unknowns: Sequence[Sym], earlier: Clause) -> list[Clause]:
    """With one unknown, a list of equations is a list of alternatives, and a bare value is one more root."""
    relations: list[Relation] = []
    for part in parts:
        if isinstance(part, Relation):
            relations.append(part)
        elif len(unknowns) == 1 and unknowns[0] not in part.symbols:
            model = next((each for each in (*relations[::-1], *earlier) if each.op in ("=", "!=")), None)
            relations.append(Relation(model.op, model.left, part) if model else equation(unknowns[0], part))
        else:
            raise InputError("It has no equals sign or inequality.")
    if len(unknowns) > 1:
        return [tuple(relations)]
    x, groups = unknowns[0], list[list[Relation]]()
    for each in (each for each in relations if each.op == "="):
        if groups and (x not in each.symbols or (groups[-1][-1].right is each.left and each.left is not x)):
            groups[-1].append(each)
        else:
            groups.append([each])
    bounds = [each for each in relations if each.op != "="]
    return [(*group, *bounds) for group in groups] or [tuple(bounds)]
