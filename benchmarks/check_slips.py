"""Put one slip into each of the solver's own workings, and see whether `check` names its line.

    python benchmarks/check_slips.py [--count N] [--seed N] [FAMILY ...]

A working is the problem as read and then the result of each step, exactly as printed. Each is first checked
untouched. A slip changes one number, sign, bracket or inequality sign, or drops one alternative. One that leaves the
line's meaning as it was is drawn again. In every other working the slip is carried on, as a student would carry it.
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from abacist.errors import InputError
from abacist.solver import Solution, check_working, solve
from abacist.solver.algebra.derivatives import with_derivatives_done
from abacist.solver.checking.statements import read_clauses, read_parts
from abacist.solver.equivalence import Verdict, equivalent
from abacist.solver.learning.practice import practice_problems
from abacist.solver.tree import Call, Relation, Sym, number, substitute

# The tasks whose working is equations, inequalities or one chain of equal expressions.
_TASKS = {"equations", "evaluate", "simplify", "expand", "factor", "expand_log", "condense_log", "derivative", "limit"}
_SLIPS = {
    "number": (
        r"(?<![\d.C])\d+",
        lambda text, rng: str(int(text) + rng.choice([1, 2, -1] if int(text) > 1 else [1, 2])),
    ),
    "sign": (r" [-+] ", lambda text, rng: " + " if "-" in text else " - "),
    "minus dropped": (r"-(?=[\w(√])", lambda text, rng: ""),
    "bracket": (r"(?<=[\d ])\([^()]* [-+] [^()]*\)(?![²³^])", lambda text, rng: text[1:-1]),
    "inequality": (r"[<>≤≥]", lambda text, rng: text.translate(str.maketrans("<>≤≥", "><≥≤"))),
    "root dropped": (r" or [^()]*$", lambda text, rng: ""),
}


def lines_of(solution: Solution, text: str) -> list[str]:
    return [text, *(step.result for step in solution.steps)]


def listed(clauses: Sequence[Sequence[Relation]]) -> list[tuple[Relation, ...]]:
    """A general solution as its members near 0."""
    members = (
        tuple(substitute(each, {Sym("n"): number(n)}) for each in clause) for clause in clauses for n in range(-25, 26)
    )
    return list(dict.fromkeys(members))


def differs(line: str, slipped: str, solution: Solution) -> bool:
    """False if the two may mean the same."""
    unknowns = tuple(map(Sym, solution.unknowns))
    try:
        if solution.task == "equations":
            first, second = (read_clauses(each, unknowns) for each in (line, slipped))
            if not re.search(r"πn", line):
                return equivalent(first, second).verdict is Verdict.NO
            near = [Relation("<", Call("abs", unknowns[0]), number(7))]
            return equivalent(listed(first), listed(second), given=near).verdict is Verdict.NO
        if "lim(" in line:
            first, second = (solve(each) for each in (line, slipped))
            return bool(first.solutions and second.solutions) and first.decimals != second.decimals
        (first,), (second,) = (chain(*read_parts(each, "i" in re.findall("[a-z]+", line))) for each in (line, slipped))
        return (
            equivalent(
                with_derivatives_done(first), with_derivatives_done(second), is_complex="i" in first.kinds
            ).verdict
            is Verdict.NO
        )
    except (InputError, ArithmeticError, ValueError):
        return False


def slips(lines: list[str], solution: Solution, rng: random.Random) -> Iterator[tuple[int, str, str]]:
    """Each is a line's index, the name of the slip and the line with it, in a random order."""
    places = [
        (index, name, match)
        for index, line in enumerate(lines[1:], 1)
        for name, (pattern, _) in _SLIPS.items()
        for match in re.finditer(pattern, line)
    ]
    for index, name, match in rng.sample(places, min(len(places), 20)):
        line = lines[index]
        slipped = line[: match.start()] + _SLIPS[name][1](match[0], rng) + line[match.end() :]
        if differs(line, slipped, solution):
            yield index, name, slipped


def carried_on(slipped: str, solution: Solution) -> list[str]:
    if solution.task != "equations":
        return []
    return [step.result for step in solve(slipped, unknowns=solution.unknowns, method="steps").steps]


def main(count: int, seed: int, families: list[str]) -> None:
    rng, tally, seconds = random.Random(seed), Counter[str](), []
    for _, text in practice_problems(f"slips {seed}", families):
        if tally["slips"] == count:
            break
        solution = solve(text, method="steps", timeout=30)
        if not solution.steps:
            continue
        lines = lines_of(solution, text)
        untouched = check_working(lines, timeout=60)
        tally["untouched"] += 1
        tally[f"untouched and {untouched.status}"] += 1
        if untouched.status in ("wrong", "invalid"):
            print("OBJECTED", lines, untouched.summary, sep="\n  ", flush=True)
        if solution.task not in _TASKS or not (slip := next(slips(lines, solution, rng), None)):
            continue
        index, name, slipped = slip
        rest = carried_on(slipped, solution) if tally["slips"] % 2 else lines[index + 1 :]
        started = time.process_time()
        report = check_working([*lines[:index], slipped, *rest], timeout=60)
        seconds.append(time.process_time() - started)
        tally["slips"] += 1
        tally["named"] += report.first_wrong == index + 1
        if report.first_wrong != index + 1:
            print(f"MISSED {name} in line {index + 1}, not {lines[index]}", report.text, sep="\n", flush=True)
    print(*(f"{name}: {value}" for name, value in sorted(tally.items())), sep="\n")
    print(f"named: {tally['named'] / count:.1%}; median {1000 * statistics.median(seconds):.0f} ms of CPU a check")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("families", nargs="*", help="Families of learning/templates.toml. Default: all.")
    main(**vars(parser.parse_args()))
