"""The solver's tab: a problem, its steps and their reasons, and two pictures."""

import gradio as gr

from abacist import solver
from abacist.agent.shortcut import caveats
from abacist.errors import AbacistError
from abacist.server.page.figures import sides_picture, tree_picture
from abacist.server.page.markup import DELIMITERS, block, escape, maths
from abacist.server.service import Service
from abacist.solver import Solution

EXAMPLES = (
    "x^2 - 5x + 6 = 0",
    "3(x - 2) + 4 = x/2 + 8",
    "sqrt(x + 7) = x - 5",
    "|2x - 3| < 5",
    "x + y = 3; x - y = 1",
    "2^(x+1) = 32",
    "cos(x) = x",
    "integrate x e^x dx",
)


def add_solver(service: Service) -> None:
    with gr.Row(equal_height=True):
        problem = gr.Textbox(
            label="Problem", placeholder="An equation, inequality, system or integral", max_lines=1, scale=4
        )
        domain = gr.Dropdown(["real", "complex", "[0, 2pi)"], label="Domain", allow_custom_value=True, min_width=110)
        button = gr.Button("Solve", variant="primary", min_width=90)
    with gr.Row(elem_id="examples"):
        examples = [gr.Button(example, size="sm", scale=0, min_width=0) for example in EXAMPLES]
    with gr.Row():
        with gr.Column(min_width=300):
            working = gr.Markdown(latex_delimiters=DELIMITERS, elem_id="working")
        with gr.Column(min_width=300):
            plot = gr.HTML(elem_id="plot")
    tree = gr.HTML(elem_id="search")

    async def solve(text: str, domain: str) -> tuple[str, str, str]:
        options = {"domain": domain or "real"}
        try:
            solution = await service.solve(text or "", tree=True, **options)
            plotted = "" if solution.status == "invalid" else await service.calculate(lambda: _plot(text, options))
        except AbacistError as error:
            return block(escape(str(error)), "error"), "", ""
        return _working(solution), plotted, _tree(solution)

    solving = {"fn": solve, "inputs": [problem, domain], "outputs": [working, plot, tree], "show_progress_on": working}
    gr.on([problem.submit, button.click], **solving, api_name="solve")
    for example in examples:
        example.click(lambda text: text, example, problem, show_progress="hidden").then(**solving)


def _plot(problem: str, options: dict[str, str]) -> str:
    sides = solver.sample_sides(problem, **options)
    return f"<h3>Both sides</h3>{sides_picture(sides)}" if sides else ""


def _tree(solution: Solution) -> str:
    if not solution.tree or not solution.tree.children:
        return ""
    return "<h3>The search: the chosen path, and other moves that it weighed</h3>" + tree_picture(solution.tree)


def _working(solution: Solution) -> str:
    if solution.status == "invalid":
        return block(f"<pre>{escape(solution.error or 'The problem could not be read.')}</pre>", "error")
    return solution_html(solution)


def solution_html(solution: Solution) -> str:
    steps = (
        f"<li><span>{escape(step.reason)}</span>{_formula(step.latex, step.result)}</li>" for step in solution.steps
    )
    answer = _formula(solution.answer_latex, solution.answer) if solution.answer else ""
    remarks = filter(None, [solution.approximation, *caveats(solution), solution.error])
    parts = [
        _formula(solution.read_as_latex, solution.read_as),
        f"<ol>{''.join(steps)}</ol>",
        answer and f'<div class="answer">{answer}</div>',
        *(f'<p class="remark">{escape(remark)}</p>' for remark in remarks),
    ]
    return block("".join(parts), "solution")


def _formula(latex: str, plain: str) -> str:
    shown = maths(rf"\displaystyle {latex}") if latex else escape(plain)
    return f'<div class="formula">{shown}</div>'
