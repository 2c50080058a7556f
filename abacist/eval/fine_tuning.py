"""A run's conversations, as the JSONL that fine-tuning tools read."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from abacist.eval.records import Record
from abacist.eval.store import Run
from abacist.models.endpoint.api import as_object


def conversations(runs: Sequence[Run], only_correct: bool, for_openai: bool, left_out: Counter[str]) -> Iterator[str]:
    """A line for each answer. `left_out` counts the reasons why others have none."""
    for record in (record for run in runs for record in run.records()):
        if reason := _reason_to_skip(record, only_correct):
            left_out[reason] += 1
            continue
        messages = list(map(_for_openai if for_openai else _for_templates, record.messages))
        row = {"messages": messages} | ({"tools": record.tools} if record.tools else {})
        yield json.dumps(row) + "\n"


def is_export_of(path: Path, runs: Sequence[Run]) -> bool:
    """Whether these runs can write every line of the file again. A user's own training data has the same form."""
    known = {hash(line) for form in (False, True) for line in conversations(runs, False, form, Counter())}
    with path.open(encoding="utf-8", errors="replace") as file:
        return all(hash(line) in known for line in file)


def _for_openai(message: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in message.items() if key != "reasoning_content"}


def _for_templates(message: dict[str, Any]) -> dict[str, Any]:
    """Chat templates want a call's arguments as an object. Some would quote a string again, and teach that."""
    calls = [call | {"function": _with_object(call["function"])} for call in message.get("tool_calls", ())]
    return message | ({"tool_calls": calls} if calls else {})


def _with_object(function: dict[str, Any]) -> dict[str, Any]:
    return function | {"arguments": json.loads(as_object(function["arguments"]))}


def _reason_to_skip(record: Record, only_correct: bool) -> str | None:
    if record.is_error:
        return "failed"
    if not record.usage.model_calls:
        return "answered with no model"
    if not record.messages:
        return "from a release that kept no messages"
    if record.messages[-1].get("role") != "assistant":
        return "stopped before the model's last word"
    return "wrong" if only_correct and not record.correct else None
