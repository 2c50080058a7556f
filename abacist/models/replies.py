"""Read replies as models really write them, whole or while they arrive."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from abacist.models import json_calls, repetition, tags, thinking
from abacist.models.messages import Call, Message, ToolSpec
from abacist.models.protocol import Finish

Part = Literal["text", "thinking", "code"]

# What models call the Python tool that they were trained with.
_PYTHON_NAMES = {"code_interpreter", "python_interpreter", "run_python", "execute_python", "ipython", "python3"}
_LONGEST_MARKER = 32


@dataclass(frozen=True)
class Fragment:
    text: str
    part: Part = "text"


@dataclass(frozen=True)
class Reply:
    message: Message
    prose: str
    finish: Finish
    cut_off: bool
    """Whether it ended before it was of use. Then it has no calls."""
    prompt: Sequence[Message] = ()
    is_silent: bool = False
    """Whether the time ran out before the model wrote anything."""


def read_reply(text: str, tools: Sequence[ToolSpec], finish: Finish, thought: str = "", is_due: bool = False) -> Reply:
    """Split a reply into its thinking, its prose and its calls, however those are spelled."""
    inline, text = thinking.split_thinking(text.replace("\r\n", "\n"))
    found = _find_calls(text, tools, finish, is_due)
    cut_off = finish.cut_off and not (found.calls and found.closed)
    calls = () if cut_off else tuple(replace(call, name=_name_of(call, tools)) for call in found.calls)
    thought = f"{thought.strip()}\n{inline}".strip()
    message = Message("assistant", found.said, calls, reasoning=finish.reasoning if calls else "", thinking=thought)
    return Reply(message, found.prose, finish, cut_off)


def _find_calls(text: str, tools: Sequence[ToolSpec], finish: Finish, is_due: bool) -> tags.Found:
    if finish.calls:
        return tags.Found(text.strip(), text.strip(), finish.calls, closed=False)
    in_tags = tags.find_call(text, tools, is_due)
    match json_calls.find_calls(text, [tool.name for tool in tools]):
        case before, said, calls if not in_tags.calls or len(before.strip()) <= len(in_tags.prose):
            return tags.Found(before.strip(), said, calls, closed=False)
    return in_tags


def _name_of(call: Call, tools: Sequence[ToolSpec]) -> str:
    """The tool that was meant. gpt-oss's servers let parts of its own syntax into the name."""
    name = call.name.partition("<|")[0].removeprefix("functions.").strip().lower()
    meant = (tool.name for tool in tools if name in (tool.name.lower(), tool.tag.lower()))
    return next(meant, "python" if name in _PYTHON_NAMES else call.name)


class LiveReply:
    """Sorts a reply into thinking, text and code while it arrives, looking at each piece once."""

    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        # Enough to see a whole tag and tell it from a mention.
        self._lookahead = max([_LONGEST_MARKER, *(len(tool.tag) + 13 for tool in tools)])
        calls = [*tags.openings(tools), tags.INVENTED_RESULT.pattern] if tools else []
        exact = [thinking.OPENING.pattern, thinking.CLOSING.pattern, json_calls.MARKER.pattern]
        self._markers = re.compile("|".join([*exact, *(f"(?i:{pattern})" for pattern in calls)]))
        self._pieces: list[str] = []
        self._shown: list[str] = []
        self._pending = ""
        self._last = self._latest_words = ""
        self._part: Part = "text"
        self.overran = False
        """Whether the model has gone on to invent a result."""

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def is_looping(self) -> bool:
        """Only in prose: code may repeat its data."""
        return repetition.is_looping(self._latest_words)

    def add(self, piece: str) -> Iterator[Fragment]:
        self._pieces.append(piece)
        self._pending += piece
        while True:
            held = re.search(r"[<`◁]|\[(?![^T/])", self._pending[-self._lookahead :])
            settled = max(len(self._pending) - self._lookahead, 0) + held.start() if held else len(self._pending)
            # The character before is kept in view, since a backtick there makes a tag a mention.
            marker = self._markers.search(self._last + self._pending, len(self._last))
            start, end = (edge - len(self._last) for edge in marker.span()) if marker else (settled, settled)
            if not marker or start >= settled:
                yield from self._release(settled)
                return
            yield from self._release(start)
            self._pending, self._last = self._pending[end - start :], ""
            self._enter(marker[0])

    def rest(self, reply: Reply) -> Iterator[Fragment]:
        """The prose that was held back."""
        shown = "".join(self._shown)
        if reply.prose.startswith(shown) and reply.prose != shown:
            yield Fragment(reply.prose[len(shown) :])

    def _enter(self, marker: str) -> None:
        if thinking.OPENING.match(marker):
            self._part = "thinking"
        elif thinking.CLOSING.match(marker):
            self._part, self._shown, self.overran = "text", [], False
        elif self._part != "thinking":
            self._part = "code"
            self.overran = self.overran or bool(tags.INVENTED_RESULT.match(marker))

    def _release(self, length: int) -> Iterator[Fragment]:
        text, self._pending = self._pending[:length].replace("\r", ""), self._pending[length:]
        self._last = text[-1:] or self._last
        if self._part == "text":
            text = text if self._shown else text.lstrip()
            self._shown += [text] if text else []
            self._latest_words = (self._latest_words + text)[-repetition.WINDOW :]
        if text and not self.overran:
            yield Fragment(text, self._part)
