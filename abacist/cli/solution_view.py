"""A `Solution` or checked working as readable maths in the terminal, or as LaTeX."""

import re

from rich.text import Text
from rich.tree import Tree

from abacist.cli.console import out, printable, show_error, show_line
from abacist.solver import CheckedWorking, SearchNode, Solution
from abacist.solver.headings import heading

_METHODS = {
    "sympy": "This answer is SymPy's, checked independently, without steps.",
    "numeric": "Found numerically, without steps.",
    "wolfram": "This answer is Wolfram|Alpha's, without steps.",
}
_STYLES = {"correct": "green", "wrong": "red", "unjudged": "yellow"}
_MATRIX = re.compile(r"\[\[([^\[\]]*(?:\], \[[^\[\]]*)+)\]\]")
_BETWEEN_ENTRIES = re.compile(r", (?![^(]*\))")


def show_solution(solution: Solution) -> None:
    if solution.status == "invalid":
        show_error(solution.error or "The problem could not be read.")
        return
    _show_maths(heading(solution) + solution.read_as, "bold")
    for note in solution.notes:
        show_line(note, "dim")
    out.print()
    for number, step in enumerate(solution.steps, 1):
        show_line(f"{number:>3}. {step.reason}", "cyan")
        _show_maths(f"       {step.result}")
    if solution.steps:
        out.print()
    _show_answer(solution)
    if solution.tree:
        out.print()
        out.print(_branch(solution.tree))


def show_checked(report: CheckedWorking) -> None:
    for line in report.lines:
        show_line(line.marked, _STYLES["wrong"] if line.verdict == "wrong" else None)
        if note := report.note_on(line):
            show_line(note, "dim")
    out.print()
    show_line(report.summary, f"bold {_STYLES[report.status]}")
    if report.advice:
        show_line(report.advice, "cyan")


def latex_of(solution: Solution) -> str:
    """An `align*` block, with each reason as a comment above its line."""
    lines = [f"& {solution.read_as_latex} \\\\"]
    for step in solution.steps:
        lines += [f"% {step.reason}", f"& {step.latex} \\\\"]
    lines.append(f"& \\boxed{{{solution.answer_latex}}}" if solution.answer_latex else "& \\text{unsolved}")
    return "\n".join(["\\begin{align*}", *lines, "\\end{align*}"])


def _show_answer(solution: Solution) -> None:
    if solution.status == "unsolved":
        show_line(solution.error or "I couldn't solve this.", "yellow")
        return
    _show_maths(f"Answer: {solution.answer}", "bold green")
    if solution.approximation:
        show_line(f"        {solution.approximation}")
    if solution.method in _METHODS:
        show_line(_METHODS[solution.method], "yellow")


def _show_maths(text: str, style: str = "") -> None:
    """With each matrix as a grid, if they fit side by side."""
    blocks = [_grid(part) if index % 2 else [part] for index, part in enumerate(_MATRIX.split(text))]
    height = max(map(len, blocks))
    lines = [""] * height
    for block in blocks:
        blank, above = " " * len(block[0]), (height - len(block)) // 2
        padded = [blank] * above + block + [blank] * height
        lines = [line + part for line, part in zip(lines, padded, strict=False)]
    for line in lines if len(lines[0]) <= out.width else [text]:
        show_line(line.rstrip(), style)


def _grid(inside: str) -> list[str]:
    rows = [_BETWEEN_ENTRIES.split(row) for row in inside.split("], [")]
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    edges = [("⎡", "⎤"), *[("⎢", "⎥")] * (len(rows) - 2), ("⎣", "⎦")]
    return [
        left + "  ".join(map(str.rjust, row, widths)) + right for row, (left, right) in zip(rows, edges, strict=True)
    ]


def _branch(node: SearchNode) -> Tree:
    label = Text(printable(node.result), style="bold" if node.chosen else "")
    label.append(f"  {node.rule}: visits {node.visits}, value {node.value:.2f}, prior {node.prior:.2f}", style="dim")
    tree = Tree(label)
    tree.children = [_branch(child) for child in node.children]
    return tree
