"""From the text of some working to its report: read the problem, judge each line, and offer a next step."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from abacist.errors import InputError
from abacist.solver.algebra.deadline import OutOfTimeError, time_limit
from abacist.solver.answers import InconclusiveError
from abacist.solver.checking.chains import ChainWork
from abacist.solver.checking.opening import Opening, read_opening
from abacist.solver.checking.report import CheckedLine, CheckedWorking, Judgement
from abacist.solver.checking.request import without_request
from abacist.solver.checking.solving_lines import SolvingWork
from abacist.solver.checking.statements import read_parts
from abacist.solver.checking.typed import TypedLine, split_rows
from abacist.solver.narration import Writer
from abacist.solver.notation.latex import latex
from abacist.solver.notation.printing import show
from abacist.solver.notation.source import MAX_CHARACTERS
from abacist.solver.problem import Problem
from abacist.solver.solution import Solution, Step
from abacist.solver.solving import solve

_GIVEN = Judgement("given")
_WORST_FIRST = ("wrong", "unjudged", "follows", "given")
_VERBS = {
    "expand": "expand",
    "factor": "factor",
    "divide": "divide",
    "partial_fractions": "partial fractions of",
    "expand_log": "expand the logarithm",
    "condense_log": "write as a single logarithm",
    "row_reduce": "row reduce",
}


def check_working(working: str | Sequence[str], *, timeout: float = 10.0) -> CheckedWorking:
    """Name the first line that doesn't follow, say why, and give a right next step. Safe from many threads.

    The problem comes first, and then one line of working a row. Text that can't be read gives the status `invalid`,
    never an exception. Lines that are left after `timeout` seconds are unjudged.
    """
    text = working if isinstance(working, str) else "\n".join(working)
    try:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"The working is longer than {MAX_CHARACTERS:,} characters.")
        opening = read_opening(split_rows(without_request(text)))
    except InputError as error:
        return CheckedWorking("invalid", str(error), error=str(error))
    work: ChainWork | SolvingWork | None = None
    if opening.is_chain:
        work = ChainWork(opening.problem, opening.lines, timeout / 2)
    elif opening.problem.kind == "equations":
        work = SolvingWork(opening.problem, opening.lines[1:])
    with time_limit(timeout):
        judgements = _judge_lines(opening, work)
    lines = [
        CheckedLine(number, line.text, _in_latex(line), *judgement)
        for number, (line, judgement) in enumerate(zip(opening.lines, judgements, strict=True), 1)
    ]
    return _report(lines, work, timeout / 2)


def _judge_lines(opening: Opening, work: ChainWork | SolvingWork | None) -> list[Judgement]:
    judgements: list[Judgement] = []
    for number, line in enumerate(opening.lines, 1):
        if number <= opening.given_lines and not (opening.is_chain and line.claims):
            judgements.append(_GIVEN)
        elif work is None:
            judgements.append(Judgement("unjudged", "I can't check the working of this kind of problem."))
        else:
            judgements.append(_judge_line(work, number))
        if judgements[-1].verdict == "wrong":
            break
    else:
        with suppress(OutOfTimeError, InconclusiveError, ArithmeticError):
            fault = work.final_fault() if isinstance(work, SolvingWork) else None
            # A line that I couldn't judge may be the one that throws the false root out.
            if fault and all(each.verdict != "unjudged" for each in judgements[fault[0] :]):
                judgements[fault[0] - 1 :] = [Judgement("wrong", fault[1])]
    after = Judgement("unjudged", f"It comes after line {len(judgements)}, which is wrong.")
    return judgements + [after] * (len(opening.lines) - len(judgements))


def _judge_line(work: ChainWork | SolvingWork, number: int) -> Judgement:
    found: list[Judgement] = []
    try:
        for judgement in work.judge(number):
            found.append(judgement)
            if judgement.verdict == "wrong":
                break
    except InputError as error:
        cause = re.sub(r" \(character \d+\):.*", ".", str(error), flags=re.S)
        found.append(Judgement("unjudged", f"I couldn't read this line. {cause}"))
    except OutOfTimeError:
        found.append(Judgement("unjudged", "I ran out of time."))
    except (InconclusiveError, ArithmeticError, RecursionError) as error:
        found.append(Judgement("unjudged", f"I couldn't work this line out: {error}."))
    remark = Judgement("given", "A remark, with nothing to check.")
    return min(found, key=lambda each: (_WORST_FIRST.index(each.verdict), not each.reason), default=remark)


def _in_latex(line: TypedLine) -> str:
    with suppress(InputError):
        match read_parts(line.text):
            case [[part]]:
                return latex(part)
    return ""


def _report(lines: list[CheckedLine], work: ChainWork | SolvingWork | None, seconds: float) -> CheckedWorking:
    if wrong := next((line for line in lines if line.verdict == "wrong"), None):
        is_final = isinstance(work, SolvingWork) and work.track.lines[-1][0] >= wrong.number and work.is_finished
        step = _answer(work.problem, seconds) if work and is_final else _next_step(work, seconds)
        return CheckedWorking("wrong", f"Line {wrong.number} is wrong. {wrong.reason}", wrong.number, lines, step)
    step = _next_step(work, seconds) if isinstance(work, SolvingWork) and not work.is_finished else None
    if unjudged := [str(line.number) for line in lines if line.verdict == "unjudged"]:
        which = f"line {unjudged[0]}" if len(unjudged) == 1 else f"lines {', '.join(unjudged)}"
        return CheckedWorking("unjudged", f"I found no mistake, but I couldn't judge {which}.", None, lines, step)
    if all(line.verdict == "given" for line in lines):
        return CheckedWorking("unjudged", "There is a problem here, but no working to check.", None, lines, step)
    return CheckedWorking(
        "correct", "Every line follows." + " The working isn't finished yet." * bool(step), None, lines, step
    )


def _answer(problem: Problem, seconds: float) -> Step | None:
    solution = _solved(problem, Writer(problem).problem_as_read(), seconds)
    reason = "Give every solution of the original problem, and nothing else"
    return Step("answer", reason, solution.answer, solution.answer_latex) if solution.answer else None


def _solved(problem: Problem, text: str, seconds: float) -> Solution:
    domain = "complex" if problem.is_complex else "real"
    return solve(text, unknowns=[x.name for x in problem.unknowns], domain=domain, timeout=seconds)


def _next_step(work: ChainWork | SolvingWork | None, seconds: float) -> Step | None:
    """The solver's own first step from the last line that was right."""
    if isinstance(work, ChainWork):
        expr = work.latest[1]
        is_operation = not expr.kinds.isdisjoint(["Derivative", "Integral", "Limit", "Sum", "MatrixCall"])
        verb = "" if is_operation else _VERBS.get(work.problem.kind, "simplify")
        values = ", ".join(f"{x.name} = {show(value)}" for x, value in work.problem.values if x in expr.symbols)
        solution = solve(f"evaluate {show(expr)} when {values}" if values else f"{verb} {show(expr)}", timeout=seconds)
    elif isinstance(work, SolvingWork):
        problem = replace(work.problem, clauses=work.track.whole[1].clauses)
        if work.track.whole[1].is_solved(problem.unknowns) or work.track.whole[1].counter:
            return _answer(work.problem, seconds)
        solution = _solved(problem, Writer(problem).problem_as_read(), seconds)
    else:
        return None
    steps = [step for step in solution.steps if step.rule != "domain" and step.result != solution.read_as]
    if steps or not solution.answer:
        return next(iter(steps), None)
    return Step("answer", "It comes to", solution.answer, solution.answer_latex)
