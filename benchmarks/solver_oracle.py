"""Generated problems of every kind, judged by arithmetic that shares no code with the solver.

    python benchmarks/solver_oracle.py RESULTS.jsonl [--count 10000] [--seed 0] [--seconds 600]

Each result is added to the file as it comes, and a second run goes on from there. The oracle evaluates the problem's
text with mpmath and NumPy, and reads the answer with SymPy. Only its conditions are read by the solver's parser.
"""

import argparse
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np
import sympy
from scipy import optimize
from solver_problems import PARTS, Case, generated

from abacist.solver import Solution, solve
from abacist.solver.notation.parser import parse
from abacist.solver.notation.source import Source
from abacist.solver.notation.sympy_syntax import sympy_text

mp.mp.dps = 60
Function = Callable[..., Any]
UNDEFINED = (ArithmeticError, ValueError, TypeError)
PLACES = [mp.mpf(k) / 7 + mp.pi / 100 for k in (*range(-60, 61, 5), -400, -150, 150, 400)]
SIGNS = {"=": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}
SHARED = ("sqrt", "exp", "sin", "cos", "tan")
IN_FLOATS = {name: getattr(np, name) for name in (*SHARED, "abs", "cbrt", "pi")}
IN_FLOATS |= {"ln": np.log, "atan": np.arctan, "asin": np.arcsin, "N": np.float64}


class WrongError(Exception):
    pass


class UnjudgedError(Exception):
    pass


def real(value: Any) -> Any:
    value = mp.mpmathify(value)
    if abs(value.imag) > 1e-25 * abs(value) or not mp.isfinite(value):
        raise ValueError
    return value.real


IN_DIGITS = {name: lambda v, name=name: real(getattr(mp, name)(v)) for name in (*SHARED, "ln", "atan", "asin")}
IN_DIGITS |= {"cbrt": lambda v: mp.sign(v) * mp.cbrt(abs(v)), "pi": mp.pi, "oo": mp.inf, "N": mp.mpf}


def compiled(formula: str, names: dict[str, Any] = IN_DIGITS) -> Function:
    """Only text from our own generator comes here."""
    code = re.sub(r"\d+\.?\d*", r"N('\g<0>')", formula)
    return eval(f"lambda x=0, y=0, a=0: {code}", dict(names))


def read(text: str) -> Any:
    return sympy.sympify(text, {"e": sympy.E})


def claimed(text: str, letters: str) -> Function:
    function = sympy.lambdify(sympy.symbols(letters), read(text), "mpmath")
    return lambda *values: real(function(*values))


def conditions_hold(conditions: list[str], letters: str) -> Callable[..., bool]:
    relations = [relation for text in conditions for relation in parse(Source.of(text.replace("…", ""))).clauses[0]]
    tests = [(claimed(sympy_text(relation.difference), letters), SIGNS[relation.op]) for relation in relations]

    def hold(*values: Any) -> bool:
        with suppress(*UNDEFINED):
            return all(mp.sign(gap(*values)) in signs for gap, signs in tests)
        return False

    return hold


def expect(first: Any, second: Any, where: Any = "", tolerance: float = 1e-9, floor: float = 1e-35) -> None:
    if not abs(first - second) <= tolerance * max(abs(first), abs(second)) + floor:
        raise WrongError(f"{mp.nstr(first, 12)} should be {mp.nstr(second, 12)} {where}")


def places(case: Case) -> list[Any]:
    return [case.centre + case.scale * at for at in PLACES]


def number(value: Any) -> Any:
    value = sympy.N(value, 60)
    return mp.inf * int(sympy.sign(value)) if value.is_infinite else real(mp.mpc(*map(str, value.as_real_imag())))


def pieces(item: Any, case: Case) -> Iterator[tuple[Any, Any, bool, bool]]:
    """Intervals, with whether each end is closed. A family gives its members round the centre."""
    if isinstance(item, sympy.ImageSet):
        *inner, n = item.lamda.variables
        formula = item.lamda.expr.subs(dict.fromkeys(inner, 0))
        start, step = number(formula.subs(n, 0)), number(formula.diff(n))
        for low, high, *closed in pieces(item.base_sets[0], case) if inner else [(0, 0, True, True)]:
            middle, reach = int((case.centre - start - low) / step), int(abs(70 * case.scale / step)) + 2
            for count in range(middle - reach, middle + reach):
                if count >= 0 or item.base_sets[-1] is sympy.S.Integers:
                    yield low + start + step * count, high + start + step * count, *closed
    elif isinstance(item, sympy.Interval):
        yield number(item.start), number(item.end), not item.left_open, not item.right_open
    elif item is not sympy.S.EmptySet:
        yield from (
            (number(each), number(each), True, True) for each in (item if isinstance(item, sympy.FiniteSet) else [item])
        )


def judge_relation(case: Case, texts: list[str], is_complete: bool, a: Any = 0) -> None:
    # Rounding would leave these a little above or below 0.
    formula = re.sub("|".join(map(re.escape, PARTS["zero"])), "0", case.formula)
    left, op, right = re.split(r" ([<>]?=|[<>]) ", formula)
    sides, gap = [compiled(side) for side in (left, right)], compiled(f"{left} - ({right})")
    try:
        found = [piece for text in texts for piece in pieces(read(text).subs("a", sympy.Rational(str(a))), case)]
    except UNDEFINED:
        raise WrongError(f"a solution is not a real number at a = {a}") from None

    def sign(at: Any) -> int | None:
        with suppress(*UNDEFINED):
            first, second = (side(at, a=a) for side in sides)
            size = max(abs(first), abs(second))
            return 0 if abs(first - second) <= 1e-45 * size else int(mp.sign(first - second))
        return None

    def is_root(at: Any) -> bool:
        """To the 15 digits of a numerical root, which may lie on the edge of the domain."""
        near = (abs(at) + 1e-300) * 1e-13
        values = []
        for each in (at, at - near, at + near, at - near / 1e35, at + near / 1e35):
            with suppress(*UNDEFINED):
                values.append(gap(each, a=a) / (1 + min(abs(side(each, a=a)) for side in sides)))
        return bool(values) and (min(map(abs, values)) < 1e-15 or (min(values) < 0 < max(values) < 1e6))

    ends = [end for piece in found[:40] for end in piece[:2] if mp.isfinite(end)]
    for at in [
        *places(case),
        *(end + side * (1e-7 * case.scale + 1e-11 * abs(end)) for end in ends for side in (1, -1)),
    ]:
        is_inside, here = any(low < at < high for low, high, *_ in found), sign(at)
        is_far = abs(at - case.centre) > 65 * case.scale and any("ImageSet" in text for text in texts)
        is_saturated = here == 0 and abs(at - case.centre) > 3 * case.scale and "exp" in left
        if (
            is_inside != (here in SIGNS[op])
            and (is_inside or is_complete or op != "=")
            and not is_far
            and not is_saturated
        ):
            raise WrongError(f"x = {mp.nstr(at, 15)} is {'in' if is_inside else 'left out'} at a = {a}")
    for low, high, *closed in found[:40]:
        if low == high and not is_root(low):
            raise WrongError(f"x = {mp.nstr(low, 15)} is no solution at a = {a}")
        for end, is_closed in zip((low, high), closed, strict=True) if low != high else ():
            is_covered = is_closed or any(other[0] < end < other[1] for other in found)
            if mp.isfinite(end) and mp.isint(end) and is_covered != (sign(end) in SIGNS[op]):
                raise WrongError(f"the end {end} at a = {a}")
    for root in scanned_roots(case, f"{left} - ({right})", a) if is_complete and "=" in op else ():
        near = 1e-9 * case.scale + 1e-13 * abs(root)
        if not any(low - near <= root <= high + near for low, high, *_ in found):
            raise WrongError(f"the root {mp.nstr(root, 15)} is missed at a = {a}")


def scanned_roots(case: Case, formula: str, a: Any) -> Iterator[Any]:
    gap, grid = compiled(formula), case.centre + case.scale * np.linspace(-40.001, 40, 8000)
    with np.errstate(all="ignore"):
        values = compiled(formula, IN_FLOATS)(grid, a=float(a)) + 0 * grid
        changes = np.flatnonzero(np.sign(values[:-1]) * np.sign(values[1:]) < 0)
    for index in changes[np.argsort(np.abs(changes - 4000))][:8]:
        with suppress(*UNDEFINED):
            low, high = mp.mpf(grid[index]), mp.mpf(grid[index + 1])
            first, last = gap(low, a=a), gap(high, a=a)
            for _ in range(45):
                middle = (low + high) / 2
                low, high = (middle, high) if gap(middle, a=a) * first > 0 else (low, middle)
            gap(mp.nint(low) if abs(low - mp.nint(low)) < 1e-12 else low, a=a)  # a hole is no root
            if first * last < -1e-80 and abs(gap(low, a=a)) < 1e-3 * abs(first - last):
                yield low


def judge_letters(case: Case, solution: Solution) -> None:
    whole, own = (
        conditions_hold(solution.conditions, "a,"),
        [conditions_hold(c, "a,") for c in solution.solution_conditions],
    )
    values = [mp.mpf(case.numbers[0]) + mp.mpf(at) for at in ("-23.5", "-2.25", "-0.125", "0.375", "1.75", "31.5")]
    for a in filter(whole, values):
        texts = [text for text, hold in zip(solution.solutions, own, strict=True) if hold(a)]
        judge_relation(case, texts, solution.complete, a)


def judge_system(case: Case, solution: Solution) -> None:
    formulas = [line.removesuffix(" = 0") for line in case.formula.split(", ")]
    rows = [read(text) for text in solution.solutions]
    for row, formula in product(rows, formulas):
        expect(compiled(formula)(*(number(value.subs({"x": 3, "y": 7})) for value in row)), 0, row, floor=1e-6)
    planted, in_floats = np.array(case.numbers, float), compiled(f"({', '.join(formulas)})", IN_FLOATS)
    results = (optimize.root(lambda v: in_floats(*v), planted + start) for start in product((-9, 0.5, 7), repeat=2))
    for x, y in [planted, *(result.x for result in results if result.success and max(abs(result.fun)) < 1e-11)]:
        members = (np.array([value.subs({"x": x, "y": y}) for value in row], float) for row in rows)
        if solution.complete and not any(np.allclose(member, [x, y], 0, 1e-3) for member in members):
            raise WrongError(f"({x}, {y}) is missed")


def rate(function: Function, at: Any) -> Any:
    first, second = ((function(at + step) - function(at - step)) / (2 * step) for step in map(mp.mpf, (1e-22, 1e-24)))
    if abs(first - second) > 1e-10 * abs(first) + 1e-30 * abs(function(at)):
        raise ArithmeticError("it swings too fast to follow")
    return first


def judge_formula(case: Case, solution: Solution) -> None:
    given, answer, compared = compiled(case.formula), claimed(solution.solutions[0], "x C1"), 0
    for at in places(case)[:-4:2] + places(case)[-4:]:
        try:
            size = abs(given(at))
            wanted = rate(given, at) if case.kind == "derivative" else given(at)
        except UNDEFINED:
            continue
        try:
            found = rate(lambda x: answer(x, 0), at) if case.kind == "antiderivative" else answer(at, 0)
        except UNDEFINED:
            raise WrongError(f"the answer is undefined at {mp.nstr(at)}") from None
        expect(found, wanted, f"at {mp.nstr(at)}", floor=1e-22 * (1 + size))
        compared += 1
    if not compared:
        raise UnjudgedError


def judge_definite(case: Case, solution: Solution) -> None:
    low, high = (compiled(text)() for text in case.numbers)
    corners = list(scanned_roots(case, case.formula[3:], 0)) if case.formula.startswith("abs") else []
    marks = [mp.mpf(case.centre) + mp.mpf(k) * compiled(f"{case.scale:.20f}")() for k in range(-6, 7)]
    cuts = sorted({low, high, *(mark for mark in (*marks, *corners) if low + 1e-9 < mark < high - 1e-9)})
    body = compiled(f"({case.formula})")
    try:
        with mp.workdps(25):
            parts = [
                mp.quad(
                    lambda u: body(case.centre + case.scale * u),
                    [(end - case.centre) / case.scale for end in ends],
                    error=True,
                    maxdegree=5,
                )
                for ends in pairwise(cuts)
            ]
    except UNDEFINED:
        parts = [(mp.mpf(0), mp.inf)]
    value, error, mass = (case.scale * sum(column) for column in zip(*((v, e, abs(v)) for v, e in parts), strict=True))
    if not error < 1e-9 * min(mass, 1e6 * case.scale if not solution.solutions else mass):
        if solution.solutions:
            raise UnjudgedError
    elif not solution.solutions:
        raise WrongError(f"it converges to {mp.nstr(value)}")
    else:
        expect(number(read(solution.solutions[0])), value, floor=1e-7 * mass)
        expect(mp.mpf(solution.decimals[0]), value, "in decimals", floor=1e-7 * mass)


def judge_ode(case: Case, solution: Solution) -> None:
    slope, start = compiled(case.formula), [compiled(text)() for text in case.numbers]
    if not solution.solutions or any(text.startswith("Eq(") for text in solution.solutions):
        raise UnjudgedError
    functions = [claimed(text, "x C1") for text in solution.solutions]
    points = [*places(case)[2:-6:3], *(start[0] + case.scale * mp.mpf(k) / 1013 for k in (-1, 1) if start)]
    for function, conditions in zip(functions, solution.solution_conditions, strict=True):
        hold = conditions_hold(conditions, "x C1")
        if start:
            with mp.workdps(60), suppress(*UNDEFINED):
                expect(function(start[0], 0), start[1], "at the start", floor=1e-20)
        for at, c in product(points, [0] if start else [mp.mpf(-47) / 10, mp.mpf(13) / 10]):
            with suppress(*UNDEFINED):
                if hold(at, c) and abs(y := function(at, c)) < 1e30:
                    found = rate(lambda x, c=c, f=function: f(x, c), at)
                    expect(found, slope(at, y), f"at {mp.nstr(at)}, C1 = {c}", 1e-7, 1e-18 * (1 + abs(y)))
    for level in range(-9, 10) if solution.complete and not start else ():
        with suppress(*UNDEFINED):
            if not any(slope(at, mp.mpf(level)) for at in points) and not any(
                sympy.simplify(read(text).subs("C1", 0)) == level for text in solution.solutions
            ):
                raise WrongError(f"y = {level} is missed")


def judge_value(case: Case, solution: Solution) -> None:
    function = compiled(case.formula)
    if case.kind == "limit":
        with mp.workdps(120):
            below, above = (function(case.centre + side * mp.mpf(10) ** -30) for side in (-1, 1))
        below, above = (
            mp.sign(value) * mp.inf if abs(value) > 1e20 and "**(1/" not in case.formula else value
            for value in (below, above)
        )
        exists = below == above or abs(below - above) < 1e-12 * (abs(below) + 1) < mp.inf
        if exists != bool(solution.solutions):
            raise WrongError(f"the two sides tend to {mp.nstr(below)} and {mp.nstr(above)}")
        if exists and number(read(solution.solutions[0])) != above:
            expect(number(read(solution.solutions[0])), above, floor=1e-15)
        return
    if case.kind == "sum":
        wanted = mp.fsum(function(mp.mpf(k)) for k in range(1, int(case.numbers[0]) + 1))
    else:
        wanted = mp.det(mp.matrix(function())) if case.kind == "determinant" else function()
    expect(number(read(solution.solutions[0])), wanted)


JUDGES: dict[str, Callable[[Case, Solution], None]] = {
    **dict.fromkeys(["equation", "inequality"], lambda case, s: judge_relation(case, s.solutions, s.complete)),
    "letters": judge_letters,
    "system": judge_system,
    **dict.fromkeys(["derivative", "antiderivative", "simplify", "expand", "factor"], judge_formula),
    **dict.fromkeys(["definite", "improper"], judge_definite),
    **dict.fromkeys(["ode", "initial value"], judge_ode),
    **dict.fromkeys(["evaluate", "limit", "sum", "determinant"], judge_value),
}


def outcome_of(case: Case, timeout: float) -> dict[str, Any]:
    try:
        solution = solve(case.text, timeout=timeout)
    except Exception as error:
        return {"outcome": "wrong", "why": f"it raised {error!r}"}
    row = {
        "answer": solution.answer or solution.error,
        "method": solution.method,
        "seconds": round(solution.seconds, 3),
    }
    if not solution.answer:
        return row | {"outcome": "unanswered"}
    try:
        JUDGES[case.kind](case, solution)
    except WrongError as error:
        return row | {"outcome": "wrong", "why": str(error)}
    except Exception as error:  # such as a special function that mpmath lacks
        return row | {"outcome": "unjudged", "why": repr(error)}
    return row | {"outcome": "right"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=10, help="the solver's, for each problem")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    options = parser.parse_args()
    options.results.touch()
    rows = [
        row
        for line in options.results.read_text("utf-8").splitlines()
        if (row := json.loads(line))["seed"] == options.seed
    ]
    deadline = time.monotonic() + options.seconds
    with options.results.open("a", encoding="utf-8") as file:
        for index in sorted(set(range(options.count)) - {row["index"] for row in rows}):
            if time.monotonic() > deadline:
                break
            case = generated(options.seed, index)
            row = {"seed": options.seed, "index": index, "kind": case.kind, "text": case.text}
            rows.append(row | outcome_of(case, options.timeout))
            print(json.dumps(rows[-1], ensure_ascii=False), file=file, flush=True)
    table: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        table[row["kind"]][row["outcome"]] += 1
        if row["outcome"] == "wrong":
            print(f"wrong: {row['text']} -> {row.get('answer')}: {row['why']}")
    for kind, counts in [*sorted(table.items()), (f"all {len(rows)}", sum(table.values(), Counter()))]:
        print(
            f"{kind:16}", ", ".join(f"{counts[name]} {name}" for name in ("right", "wrong", "unanswered", "unjudged"))
        )


if __name__ == "__main__":
    main()
