"""The start of some working: what the problem is, and whether what follows solves it or rewrites it."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from abacist.errors import InputError
from abacist.solver.checking.chains import CHAIN_TASKS, LABEL
from abacist.solver.checking.rearranging import scale_between
from abacist.solver.checking.statements import read_parts
from abacist.solver.checking.typed import RELATION_SIGN, TypedLine, has_words, read_line, without_numbering
from abacist.solver.equivalence import equivalent
from abacist.solver.interpreting import read_problem
from abacist.solver.notation.source import Source
from abacist.solver.problem import Problem
from abacist.solver.tree import Relation, Sym

_INSTRUCTION = re.compile(
    r"solv|find|simplif|expand|factor|evaluat|calculat|differenti|integra|work out|[解求化算]", re.I
)
_OPERATION_SIGN = re.compile(r"[=<>≤≥+*/^√∫\\]|\d ?[-×÷·(] ?\d")
_LONE_LETTER = re.compile(r"\s*([^\W\d])\s*[=<>≈]")
_IMAGINARY = re.compile(r"(?<![A-Za-z\\])i(?![A-Za-z.'])(?! [a-z]{2})")


@dataclass(frozen=True)
class Opening:
    problem: Problem
    lines: list[TypedLine]  # the first has only those claims that follow the problem on its own row
    is_chain: bool = False
    given_lines: int = 1  # a system may take several


def read_opening(rows: list[str]) -> Opening:
    """Rows above the problem are its instruction or a title, and aren't counted. Raises `InputError`."""
    headings: list[str] = []
    while rows and _is_heading(rows[0]):
        headings, rows = [*headings, rows[0]], rows[1:]
    if not rows:
        raise InputError("There is no working here to check. Give the problem, and then one line of working a row.")
    instruction = "".join(f"{each.rstrip(':：.。')}: " for each in headings if _INSTRUCTION.search(each))
    first = rows[0] if _reads_as_problem(instruction + rows[0]) else without_numbering(rows[0])
    first = Source.of(instruction + first).text
    lines = [TypedLine(rows[0]), *map(read_line, rows[1:])]
    claims = [claim for line in lines for claim in line.claims]
    try:
        return (
            _as_derivative(first, lines, claims) or _as_chain(first, lines, claims) or _as_solving(first, lines, claims)
        )
    except InputError as error:
        raise InputError(f"I can't read the problem on line 1. {error}") from None


def _is_heading(row: str) -> bool:
    text = Source.of(row).text
    if _INSTRUCTION.search(text):  # with a number in it, it is a problem, even if it can't be read
        return (
            not re.search(r"\d", without_numbering(text))
            and not _OPERATION_SIGN.search(text)
            and not _reads_as_problem(row)
        )
    return has_words(text) and not _OPERATION_SIGN.search(text) and not _reads_as_problem(row)


def _reads_as_problem(text: str) -> Problem | None:
    try:
        return read_problem(text)
    except InputError:
        return None


def _as_derivative(first: str, lines: list[TypedLine], claims: list[str]) -> Opening | None:
    """f(x) = …, and then f'(x) = …."""
    name, next_name = LABEL.match(first), LABEL.match(claims[0]) if claims else None
    if name and next_name and not (name["primes"] or name["rate"]) and (next_name["primes"] or next_name["rate"]):
        return Opening(read_problem(f"differentiate {first}"), lines, is_chain=True)
    return None


def _as_chain(first: str, lines: list[TypedLine], claims: list[str]) -> Opening | None:
    whole = _reads_as_problem(first)
    if whole and whole.kind != "equations":
        return Opening(whole, lines, is_chain=whole.kind in CHAIN_TASKS)
    start, *links = (
        re.split(r"(?<![<>!])=", first.replace("$", ""))
        if "lim" not in first and "sum" not in first.lower()
        else _outside_scripts(first)
    )
    if (
        re.search("[<>]|!=", start.replace("->", ""))
        or re.search("solve|解", start, re.I)
        or (links and _LONE_LETTER.match(first))
    ):
        return None
    problem = _reads_as_problem(start)
    if problem is None or problem.kind == "equations":
        if has_words(start) or not _goes_on_as_chain(start, links, claims):
            return None
        problem = read_problem(f"simplify {start}")
    elif links and whole:  # 5 = x + 2 starts with arithmetic, but is an equation
        return None
    if problem.kind not in CHAIN_TASKS:
        return None
    return Opening(
        problem, [replace(lines[0], claims=("=" + "=".join(links),) if links else ()), *lines[1:]], is_chain=True
    )


def _outside_scripts(text: str) -> list[str]:
    """Split at each equals sign but that of an index, as in n=1."""
    return re.split(r"(?<![<>!])(?<![({ ][a-z])(?<!from [a-z] )(?<!for [a-z] )=", text.replace("$", ""))


def _goes_on_as_chain(start: str, links: list[str], claims: list[str]) -> bool:
    if claims and re.match("[=≈]", claims[0]):
        return True
    if not links:
        again = claims[0].partition("=")[0] if claims else start
        return not claims or not RELATION_SIGN.search(claims[0]) or again.replace(" ", "") == start.replace(" ", "")
    if claims:
        return False
    with suppress(InputError):
        match read_parts("=".join([start, *links])):
            case [[Relation("=", left, right), *more]]:
                is_rewritten = bool(right.symbols) and right.symbols <= left.symbols
                return bool(equivalent(left, right)) or (
                    is_rewritten and (bool(more) or "Pow" in left.kinds & right.kinds or "Add" not in right.kinds)
                )
    return False


def _as_solving(first: str, lines: list[TypedLine], claims: list[str]) -> Opening:
    is_complex = any(map(_IMAGINARY.search, claims)) and not _IMAGINARY.search(first)
    domain = "complex" if is_complex else "real"
    if not re.search(r"\bfor\b", first) and (rest := _rest_of_system(first, lines)):
        return Opening(read_problem("; ".join([first, *rest]), domain=domain), lines, given_lines=1 + len(rest))
    named = (
        _LONE_LETTER.match(claims[-1]) if claims and first.count("=") < 2 and not re.search(r"\bfor\b", first) else None
    )
    with suppress(InputError):
        return Opening(read_problem(first, named and named[1], domain), lines)
    return Opening(read_problem(first, domain=domain), lines)


def _rest_of_system(first: str, lines: list[TypedLine]) -> list[str]:
    """The rows under the first are more equations, not steps, if the working goes on to get rid of a letter."""
    rows = [first.rpartition(":")[2], *(line.claims[0] if len(line.claims) == 1 else "" for line in lines[1:])]
    relations = [_one_equation(re.sub(r"(?i)^(?:solve|the|system|simultaneously| )+", "", row)) for row in rows]
    if not (start := relations[0]):
        return []
    taken, letters = [start], start.symbols
    for relation in relations[1:]:
        if len(taken) >= len(letters) or not relation or any(scale_between(each, relation) for each in taken):
            break
        taken, letters = [*taken, relation], letters | relation.symbols
    has_value = any(each and isinstance(each.left, Sym) and not each.right.symbols for each in relations[len(taken) :])
    is_settled = has_value or any(re.search(r"no solution|, ?[a-z] ?=|^\(.*,.*\)$", row) for row in rows[len(taken) :])
    return rows[1 : len(taken)] if len(start.symbols) > 1 and len(taken) == len(letters) and is_settled else []


def _one_equation(text: str) -> Relation | None:
    with suppress(InputError):
        match read_parts(text):
            case [[Relation("=") as relation, *_]] if "," not in text:
                return relation
    return None
