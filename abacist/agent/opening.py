"""What the model is shown before it first replies: the system prompt, examples, history and the question."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from abacist.agent.arithmetic import has_long_number, numbers_in
from abacist.agent.notebook import Notebook
from abacist.agent.task import Task
from abacist.agent.tools.built_in import CodeTool
from abacist.agent.transcript import Transcript
from abacist.models import Message
from abacist.models.tags import opening_tag
from abacist.sandbox import File
from abacist.sandbox.tables import is_table

PREVIEW_LINES = 5
PREVIEW_WIDTH = 200
_AS_BEFORE = "The tables are as described above."


def opening(task: Task, history: Sequence[Message], notebook: Notebook, native: bool) -> Transcript:
    """With `native`, the tools are offered natively, and not in tags."""
    instructions = tuple(message.content for message in history if message.role == "system")
    turns = task.spelled([message for message in history if message.role != "system"], keep_native=native)
    transcript = Transcript(
        _preamble(task, instructions, notebook, native),
        turns,
        _question(task, notebook.files, task.briefing.tables, native),
        prefill=_prefill(task, native),
        instructions=instructions,
        native=native,
    )
    if not task.briefing.is_known:
        return transcript
    brief = _question(task, (), task.briefing.tables and _AS_BEFORE, native)
    return replace(transcript, question=brief, question_in_full=transcript.question)


def reopened(transcript: Transcript, task: Task, notebook: Notebook, native: bool) -> Transcript:
    """The same conversation with its prompts written anew, for another way or another format of tools."""
    history = [*(Message("system", text) for text in transcript.instructions), *transcript.history]
    anew = opening(task, history, notebook, native)
    prefill = transcript.prefill if transcript.work else anew.prefill
    return replace(anew, work=task.spelled(transcript.work, keep_native=native), prefill=prefill)


def _prefill(task: Task, native: bool) -> str:
    route, tools = task.briefing.route, task.briefing.tools
    if route and route.by == "user" and (forced := tools.get(route.choice or "")):
        return opening_tag(forced.spec)
    if task.begins_with_code and not native:
        return opening_tag(CodeTool.spec)
    # Telling it is not enough: the examples draw it into English.
    return "已知：" if task.language == "chinese" and _follows_examples(task, native) else ""


def _follows_examples(task: Task, native: bool) -> bool:
    can_compute = task.briefing.tools and task.briefing.choice in (None, "code")
    return bool(can_compute and task.way == "code" and not native) and len(numbers_in(task.question)) > 1


def _values(task: Task, native: bool) -> dict[str, Any]:
    tools = {tool.spec.tag: tool for tool in task.briefing.tools.values()}
    return {"mode": task.context.settings.mode, "tools": tools, "native": native, "way": task.way}


def _preamble(task: Task, instructions: Sequence[str], notebook: Notebook, native: bool) -> tuple[Message, ...]:
    # Once shown, the example of a template stays, since any change here has the model read a whole chat again.
    prompts, values = task.context.prompts, _values(task, native) | {"templates": bool(notebook.definitions)}
    values["libraries"] = task.context.libraries if task.briefing.tools else ""
    text = prompts.render("system", **values | ({"mode": "text"} if task.way == "words" else {}))
    examples = prompts.turns("examples", **values) if task.way == "code" else []
    return (Message("system", "\n\n".join([text, *instructions])), *map(Message.of, examples))


def _question(task: Task, files: Sequence[File], tables: str, native: bool) -> Message:
    briefing = task.briefing
    text = task.context.prompts.render(
        "question",
        question=task.question,
        language=task.language,
        long_numbers=has_long_number(task.question),
        follows_examples=_follows_examples(task, native),
        choices=task.choices,
        files=[{"name": file.name, "start": _first_lines(file, tables)} for file in files],
        tables=tables,
        templates=briefing.templates if task.way == "code" else (),
        route=briefing.choice,
        **_values(task, native),
    )
    return Message("user", f"{briefing.notice}\n\n{text}".lstrip())


def _first_lines(file: File, tables: str) -> str:
    """Empty for a file that isn't text, or that is described among the tables."""
    if tables and is_table(file):
        return ""
    start = file.data[:4096].decode("utf-8-sig", errors="replace")
    lines = [line[:PREVIEW_WIDTH] for line in start.splitlines() if line.strip()]
    return "" if "\0" in start else "\n".join(lines[:PREVIEW_LINES])
