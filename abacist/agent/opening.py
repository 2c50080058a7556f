"""What the model is shown before it first replies: the system prompt, examples, history and the question."""

import unicodedata
from collections.abc import Sequence

from abacist.agent.arithmetic import has_long_number
from abacist.agent.notebook import Notebook
from abacist.agent.task import Task
from abacist.agent.transcript import Transcript
from abacist.models.protocol import Message
from abacist.sandbox import File
from abacist.sandbox.tables import is_table

PREVIEW_LINES = 5
PREVIEW_WIDTH = 200
_MATHS_SCRIPTS = {"GREEK", "MATHEMATICAL", "DOUBLE-STRUCK", "FULLWIDTH", "MICRO", "SUPERSCRIPT", "MODIFIER", "SCRIPT"}


def opening(task: Task, history: Sequence[Message], notebook: Notebook) -> Transcript:
    turns = tuple(message for message in history if message.role != "system")
    instructions = [message.content for message in history if message.role == "system"]
    route = task.briefing.route
    lead = f"<{route.choice.upper()}>\n" if route and route.by == "user" and route.choice in ("solve", "sql") else ""
    return Transcript(_preamble(task, instructions, notebook), turns, _question(task, notebook.files), lead=lead)


def _preamble(task: Task, instructions: list[str], notebook: Notebook) -> tuple[Message, ...]:
    # Once shown, the example of a template stays, since any change here has the model read a whole chat again.
    values = {"mode": task.settings.mode, "tools": task.briefing.tools, "templates": bool(notebook.definitions)}
    system = Message("system", "\n\n".join([task.prompts.render("system", **values), *instructions]))
    return (system, *map(Message.of, task.prompts.turns("examples", **values)))


def _question(task: Task, files: Sequence[File]) -> Message:
    briefing = task.briefing
    text = task.prompts.render(
        "question",
        question=task.question,
        language=_language(task.question),
        long_numbers=has_long_number(task.question),
        choices=task.choices,
        mode=task.settings.mode,
        files=[{"name": file.name, "start": _first_lines(file, briefing.tables)} for file in files],
        tools=briefing.tools,
        tables=briefing.tables,
        templates=briefing.templates,
        route=briefing.choice,
    )
    return Message("user", text)


def _first_lines(file: File, tables: str) -> str:
    """Empty for a file that isn't text, or that is described among the tables."""
    if tables and is_table(file):
        return ""
    start = file.data[:4096].decode("utf-8-sig", errors="replace")
    lines = [line[:PREVIEW_WIDTH] for line in start.splitlines() if line.strip()]
    return "" if "\0" in start else "\n".join(lines[:PREVIEW_LINES])


def _language(question: str) -> str | None:
    """`chinese`, `other`, or None if it could be English. After English examples, a small model needs telling."""
    letters = (each for each in set(question) if each.isalpha() and not each.isascii())
    scripts = {unicodedata.name(letter, "?").split()[0] for letter in letters} - _MATHS_SCRIPTS
    return "chinese" if scripts == {"CJK"} else "other" if scripts else None
