"""A `Solution` as readable maths in the terminal, or as LaTeX."""

from rich.text import Text
from rich.tree import Tree

from abacist.cli.console import out, printable, show_error, show_line
from abacist.solver import SearchNode, Solution

_METHODS = {
    "sympy": "The rules gave out, so this answer is SymPy's, without steps.",
    "numeric": "Found numerically, without steps.",
    "wolfram": "This answer is Wolfram|Alpha's, without steps.",
}


def show_solution(solution: Solution) -> None:
    if solution.status == "invalid":
        show_error(solution.error or "The problem could not be read.")
        return
    show_line(solution.read_as, "bold")
    for note in solution.notes:
        show_line(note, "dim")
    out.print()
    for number, step in enumerate(solution.steps, 1):
        show_line(f"{number:>3}. {step.reason}", "cyan")
        show_line(f"       {step.result}")
    if solution.steps:
        out.print()
    _show_answer(solution)
    if solution.tree:
        out.print()
        out.print(_branch(solution.tree))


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
    show_line(f"Answer: {solution.answer}", "bold green")
    if solution.approximation:
        show_line(f"        {solution.approximation}")
    if solution.method in _METHODS:
        show_line(_METHODS[solution.method], "yellow")


def _branch(node: SearchNode) -> Tree:
    label = Text(printable(node.result), style="bold" if node.chosen else "")
    label.append(f"  {node.rule}: visits {node.visits}, value {node.value:.2f}, prior {node.prior:.2f}", style="dim")
    tree = Tree(label)
    tree.children = [_branch(child) for child in node.children]
    return tree
