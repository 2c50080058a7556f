"""`abacist ask`: answer one question."""

from typing import Annotated

import typer

from abacist.agent import AgentSettings, Answer
from abacist.agent.conversation import MAX_QUESTION_CHARACTERS
from abacist.cli.agent_options import open_agent
from abacist.cli.console import Waiting, print_json
from abacist.cli.last_answer import remember
from abacist.cli.options import Files, JsonFlag, SaveTo
from abacist.cli.result_view import DEFAULT_FOLDER
from abacist.cli.setting_options import with_settings
from abacist.cli.step_view import show_steps
from abacist.errors import AbacistError, InputError
from abacist.reading import read_text
from abacist.sandbox import SandboxSettings

CONTEXT_SETTINGS = {"ignore_unknown_options": True}  # A question may begin with a minus sign.


@with_settings
def command(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="In quotes, or - for standard input.")],
    agent: AgentSettings,
    sandbox: SandboxSettings,
    files: Files = None,
    save_to: SaveTo = DEFAULT_FOLDER,
    as_json: JsonFlag = False,
) -> None:
    """Answer a question, computing in the sandbox where that helps."""
    try:
        question = _read(question, agent.encoding)
        with (
            open_agent(agent, sandbox) as asked,
            asked.stream(question, files=files or ()) as steps,
            Waiting() as waiting,
        ):
            answer = steps.answer() if as_json else show_steps(steps, save_to, waiting)
    except AbacistError as error:
        if as_json:
            print_json(Answer("error", error=str(error)).to_dict())
        raise
    remember(question, answer)
    if as_json:
        print_json(answer.to_dict())
    raise typer.Exit(1 if answer.answer is None and answer.status != "answered" else 0)


def _read(question: str, encoding: str) -> str:
    if question.startswith("--") and " " not in question:
        raise InputError(f"There is no option {question}. See abacist ask --help.")
    return read_text("-", MAX_QUESTION_CHARACTERS, encoding) if question == "-" else question
