"""The solver's steps, and a student's checked working, as HTML."""

from abacist.agent.shortcut import caveats
from abacist.server.page.markup import block, escape, maths
from abacist.solver import CheckedLine, CheckedWorking, Solution
from abacist.solver.headings import heading

_MARKS = {"given": "", "follows": "✓", "wrong": "✗", "unjudged": "?"}


def solution_html(solution: Solution) -> str:
    if solution.status == "invalid":
        return error_html(solution.error or "The problem could not be read.")
    steps = (
        f"<li><span>{escape(step.reason)}</span>{_formula(step.latex, step.result)}</li>" for step in solution.steps
    )
    answer = _formula(solution.answer_latex, solution.answer) if solution.answer else ""
    remarks = filter(None, [solution.approximation, *caveats(solution), solution.error])
    parts = [
        _formula(solution.read_as_latex, solution.read_as, heading(solution)),
        f"<ol>{''.join(steps)}</ol>",
        answer and f'<div class="answer">{answer}</div>',
        *(f'<p class="remark">{escape(remark)}</p>' for remark in remarks),
    ]
    return block("".join(parts), "solution")


def checked_html(report: CheckedWorking) -> str:
    if report.status == "invalid":
        return error_html(report.error or report.summary)
    parts = [
        f"<ol>{''.join(_line(line, report) for line in report.lines)}</ol>",
        f'<div class="answer {report.status}">{escape(report.summary)}</div>',
    ]
    if step := report.next_step:
        parts.append(
            f'<p class="remark">A right next step: {escape(step.reason)}.</p>{_formula(step.latex, step.result)}'
        )
    return block("".join(parts), "solution")


def error_html(text: str) -> str:
    """In even columns, since it may point at a place in the line above."""
    return block(f"<pre>{escape(text)}</pre>", "error")


def _line(line: CheckedLine, report: CheckedWorking) -> str:
    mark = f'<span class="mark" title="{line.verdict}">{_MARKS[line.verdict]}</span>'
    note = report.note_on(line).strip()
    shown = f'<div class="line">{mark}{_formula(line.latex, line.text)}</div>'
    return f'<li class="{line.verdict}">{shown}<span>{escape(note)}</span></li>'


def _formula(latex: str, plain: str, before: str = "") -> str:
    shown = maths(rf"\displaystyle {latex}") if latex else escape(plain)
    return f'<div class="formula">{escape(before)}{shown}</div>'
