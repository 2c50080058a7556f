"""The solver's tab: a problem with its steps and two pictures, or a student's working to check."""

from collections.abc import Mapping
from typing import Any

import gradio as gr

from abacist import solver
from abacist.errors import AbacistError
from abacist.server.page.figures import sides_picture, tree_picture
from abacist.server.page.markup import DELIMITERS
from abacist.server.page.working import checked_html, error_html, solution_html
from abacist.server.service import Service
from abacist.solver import SearchNode, Solution

EXAMPLES = (
    "x^2 - 5x + 6 = 0",
    "|2x - 3| < 5",
    "x + y = 3; x - y = 1",
    "factor 2x^3 - 8x",
    "simplify (x^2 - 9)/(x^2 + x - 6)",
    "domain of sqrt(x - 1)/(x - 3)",
    "d/dx x^2 sin x",
    "integrate x e^x dx",
    "lim x->0 (1 - cos x)/x^2",
    "eigenvalues of [[2, 1], [1, 2]]",
    "y'' + 4y = 0",
)
WORKINGS = {
    "A slip with a bracket": "3(x - 2) = x + 8\n3x - 2 = x + 8\n2x = 10\nx = 5",
    "A lost root": "x^2 = 4x\nx = 4",
    "Every line right": "x^2 - 5x + 6 = 0\n(x - 2)(x - 3) = 0\nx = 2 or x = 3",
}


def add_solver(service: Service) -> None:
    with gr.Tabs(elem_id="jobs"):
        with gr.Tab("Solve a problem"):
            _add_solving(service)
        with gr.Tab("Check my working"):
            _add_checking(service)


def _add_solving(service: Service) -> None:
    with gr.Row(equal_height=True):
        problem = gr.Textbox(
            label="Problem",
            placeholder="An equation, or a task in algebra, calculus or matrices",
            max_lines=8,
            scale=4,
            min_width=280,
        )
        domain = gr.Dropdown(["real", "complex", "[0, 2pi)"], label="Domain", allow_custom_value=True, min_width=110)
        button = gr.Button("Solve", variant="primary", min_width=90)
    examples = _buttons({example: example for example in EXAMPLES})
    with gr.Row(elem_id="solved"):
        with gr.Column(min_width=300):
            working = gr.Markdown(latex_delimiters=DELIMITERS, elem_id="working")
        with gr.Column(min_width=300):
            plot = gr.HTML(elem_id="plot")
    tree = gr.HTML(elem_id="search")

    async def solve(text: str | None, domain: str | None) -> tuple[str, str, str]:
        problem, domain = text or "", domain or "real"
        try:
            if await service.calculate(lambda: solver.working_to_check(problem)):
                return await _check(service, problem), "", ""
            solution = await service.solve(problem, tree=True, domain=domain)
            plotted = await service.calculate(lambda: _plot(problem, domain)) if solution.task == "equations" else ""
        except AbacistError as error:
            return error_html(str(error)), "", ""
        return solution_html(solution), plotted, _tree(solution)

    solving = {"fn": solve, "inputs": [problem, domain], "outputs": [working, plot, tree], "show_progress_on": working}
    gr.on([problem.submit, button.click], **solving, api_name="solve")
    _connect(examples, problem, solving)


def _add_checking(service: Service) -> None:
    with gr.Row():
        with gr.Column(min_width=300):
            working = gr.Textbox(label="Your working", placeholder="The problem, and then one step a line", lines=6)
            button = gr.Button("Check", variant="primary")
            examples = _buttons(WORKINGS)
        with gr.Column(min_width=300):
            report = gr.Markdown(latex_delimiters=DELIMITERS, elem_id="checked")

    async def check(text: str | None) -> str:
        return await _check(service, text or "")

    checking = {"fn": check, "inputs": working, "outputs": report}
    gr.on([working.submit, button.click], **checking, api_name="check")
    _connect(examples, working, checking)


def _buttons(examples: Mapping[str, str]) -> list[tuple[gr.Button, str]]:
    with gr.Row(elem_classes="abacist-examples"):
        return [(gr.Button(label, size="sm", scale=0, min_width=0), text) for label, text in examples.items()]


def _connect(examples: list[tuple[gr.Button, str]], box: gr.Textbox, then: dict[str, Any]) -> None:
    for button, text in examples:
        button.click(lambda text=text: text, None, box, show_progress="hidden").then(**then)


async def _check(service: Service, working: str) -> str:
    try:
        return checked_html(await service.calculate(lambda: solver.check_working(working)))
    except AbacistError as error:
        return error_html(str(error))


def _plot(problem: str, domain: str) -> str:
    sides = solver.sample_sides(problem, domain=domain)
    return f"<h3>Both sides</h3>{sides_picture(sides)}" if sides else ""


def _tree(solution: Solution) -> str:
    if not (solution.tree and _had_a_choice(solution.tree)):
        return ""
    return "<h3>The search: the chosen path, and other moves that it weighed</h3>" + tree_picture(solution.tree)


def _had_a_choice(node: SearchNode) -> bool:
    return len(node.children) > 1 or any(map(_had_a_choice, node.children))
