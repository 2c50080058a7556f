"""What the model is shown before it first replies: the system prompt, examples, history and the question."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from abacist.agent.arithmetic import has_long_number
from abacist.agent.notebook import Notebook
from abacist.agent.task import Task
from abacist.agent.transcript import Transcript
from abacist.models import Message
from abacist.models.tags import opening_tag
from abacist.sandbox import File
from abacist.sandbox.tables import is_table

PREVIEW_LINES = 5
PREVIEW_WIDTH = 200
_MATHS_SCRIPTS = {"GREEK", "MATHEMATICAL", "DOUBLE-STRUCK", "FULLWIDTH", "MICRO", "SUPERSCRIPT", "MODIFIER", "SCRIPT"}


def opening(task: Task, history: Sequence[Message], notebook: Notebook, native: bool) -> Transcript:
    """With `native`, the tools are offered natively, and not in tags."""
    instructions = tuple(message.content for message in history if message.role == "system")
    turns = task.spelled([message for message in history if message.role != "system"], keep_native=native)
    route, tools = task.briefing.route, task.briefing.tools
    forced = route and route.by == "user" and tools.get(route.choice or "")
    return Transcript(
        _preamble(task, instructions, notebook, native),
        turns,
        _question(task, notebook.files, native),
        prefill=opening_tag(forced.spec) if forced else "",
        instructions=instructions,
        native=native,
    )


def in_tags(transcript: Transcript, task: Task, notebook: Notebook) -> Transcript:
    """The same conversation, for a model that has turned out not to take tools natively."""
    history = [*(Message("system", text) for text in transcript.instructions), *transcript.history]
    anew = opening(task, history, notebook, native=False)
    return replace(anew, work=task.spelled(transcript.work, keep_native=False), prefill=transcript.prefill)


def _values(task: Task, native: bool) -> dict[str, Any]:
    tools = {tool.spec.tag: tool for tool in task.briefing.tools.values()}
    return {"mode": task.context.settings.mode, "tools": tools, "native": native}


def _preamble(task: Task, instructions: Sequence[str], notebook: Notebook, native: bool) -> tuple[Message, ...]:
    # Once shown, the example of a template stays, since any change here has the model read a whole chat again.
    prompts, values = task.context.prompts, _values(task, native) | {"templates": bool(notebook.definitions)}
    system = Message("system", "\n\n".join([prompts.render("system", **values), *instructions]))
    return (system, *map(Message.of, prompts.turns("examples", **values)))


def _question(task: Task, files: Sequence[File], native: bool) -> Message:
    briefing = task.briefing
    text = task.context.prompts.render(
        "question",
        question=task.question,
        language=_language(task.question),
        long_numbers=has_long_number(task.question),
        choices=task.choices,
        files=[{"name": file.name, "start": _first_lines(file, briefing.tables)} for file in files],
        tables=briefing.tables,
        templates=briefing.templates,
        route=briefing.choice,
        **_values(task, native),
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
