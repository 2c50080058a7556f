"""The adapter for a model that sees only text: calls in tags such as <CODE> or in fences, and results as text."""

import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from abacist.answers import last_box
from abacist.models.messages import Call, Message, ToolSpec

INVENTED_RESULT = re.compile(r"(?<!`)<result>(?![ \t]+(?:tags?|blocks?)\b)|```[ \t]*output", re.IGNORECASE)

_FENCES = {"CODE": r"```[ \t]*(?:python3?|py)[ \t]*\r?\n", "SQL": r"```[ \t]*sql(?:ite)?[ \t]*\r?\n"}
_FENCE_CLOSING = re.compile(r"^[ \t]*```|```[ \t]*$", re.MULTILINE)
_SHOWN_OUTPUT = re.compile(r"\s*(?:[*#\s]{0,9}(?:output|result|输出)\**[:：]|```(?:text)?\n)", re.IGNORECASE)
_OUTER_FENCE = re.compile(r"\A\s*```[\w+-]*[ \t]*\n(.*?)(?:```\s*)?\Z", re.DOTALL)


class Found(NamedTuple):
    prose: str
    said: str
    """What the model is shown of its reply later: its own words to the end of the call, and nothing invented."""
    calls: Sequence[Call] = ()
    closed: bool = True
    """Whether the call's end was seen. If not, the server removed it or the reply was cut off."""


def stop_strings(tools: Sequence[ToolSpec]) -> list[str]:
    others = [f"</{tool.tag}>" for tool in tools if tool.tag != "CODE"]
    return ["</CODE>", "</code>", "```output", "<RESULT>", *others] if tools else []


def opening_tag(tool: ToolSpec) -> str:
    return f"<{tool.tag}>\n"


def openings(tools: Sequence[ToolSpec]) -> list[str]:
    """Patterns for all that begins a call: the tags first, and then the fences."""
    # A tag in backticks, or followed by a word like "tags", is only a mention.
    tags = "|".join(tool.tag for tool in tools)
    tagged = rf"(?<!`)<({tags})>(?!`(?!``)|[ \t]+(?:tags?|blocks?|and|or|to)\b|[.,](?!\d))"
    return [tagged, *(_FENCES[tool.tag] for tool in tools if tool.tag in _FENCES)]


def find_call(text: str, tools: Sequence[ToolSpec], is_due: bool) -> Found:
    """The first call in a reply that has no thinking in it. With `is_due`, a fence runs even beside an answer."""
    if tools and (opening := re.search(openings(tools)[0], text, re.IGNORECASE)):
        return _tagged(text, opening, next(tool.name for tool in tools if tool.tag == opening[1].upper()))
    if tools and (invented := INVENTED_RESULT.search(text)):
        text = text[: invented.start()]
    fenced = (_fenced(text, tool, is_due) for tool in tools if tool.tag in _FENCES)
    return next(filter(None, fenced), Found(text.strip(), text.strip()))


def spell(messages: Iterable[Message], show_result: Callable[[str], str], keep_native: bool = True) -> list[Message]:
    """The messages as the model reads them. Two in a row from one side become one, as chat templates insist."""
    spelled: list[Message] = []
    for message in _as_text(messages, show_result, keep_native):
        if spelled and (last := spelled[-1]).role == message.role and message.role != "tool":
            message = replace(message, content=f"{last.content.rstrip()}\n{message.content}")
            spelled.pop()
        spelled.append(message)
    return spelled


def _as_text(messages: Iterable[Message], show_result: Callable[[str], str], keep_native: bool) -> Iterator[Message]:
    spellings: dict[str, str] = {}
    for message in messages:
        native = [call for call in message.calls if call.spelling == "native"]
        spellings |= {call.id: "tag" if call in native and not keep_native else call.spelling for call in message.calls}
        match message.role, spellings.get(message.call_id):
            case "tool", "native":
                yield message
            case "tool", "fence":  # Maths-tuned models expect the output in the same turn.
                yield Message("assistant", f"```output\n{message.content}\n```\n")
            case "tool", "json":
                yield Message("user", f"<tool_response>\n{message.content}\n</tool_response>")
            case "tool", _:
                yield Message("user", show_result(message.content))
            case _ if native and not keep_native:
                yield Message("assistant", "\n".join([message.content, *map(_in_tags, native)]).strip())
            case _:
                yield replace(message, calls=tuple(native))


def _in_tags(call: Call) -> str:
    tag = "CODE" if call.name == "python" else call.name.upper()
    try:
        (source,) = json.loads(call.arguments).values()
    except (ValueError, AttributeError):
        source = call.arguments
    return f"<{tag}>\n{source}\n</{tag}>"


def _tagged(text: str, opening: re.Match[str], name: str) -> Found:
    tag, before, rest = opening[1], text[: opening.start()], text[opening.end() :]
    closing = f"</{tag}>"
    # The server may have removed the closing tag, or left a part of it.
    stubs = "|".join(re.escape(closing[:length]) for length in range(2, len(closing)))
    end = re.search(rf"{closing}|(?:{stubs})\s*\Z|^<result>|^```[ \t]*output", rest, re.IGNORECASE | re.MULTILINE)
    body = rest[: end.start()] if end else rest
    fenced = _OUTER_FENCE.match(body)
    call = Call(name, _tidy(f"\n{fenced[1]}" if fenced else body), spelling="tag")
    if invented := INVENTED_RESULT.search(before):
        before = before[: invented.start()]
    prose = re.sub(r"```\w*\s*\Z", "", before) if before.count("```") % 2 else before
    return Found(prose.strip(), f"{before}<{tag}>{body}{closing}", [call], closed=end is not None)


def _fenced(text: str, tool: ToolSpec, is_due: bool) -> Found | None:
    """Fences are a call, unless they only illustrate a reply that has its answer."""
    fence = re.compile(_FENCES[tool.tag], re.IGNORECASE)
    sources, outside, position, end, closing = [], [], 0, 0, None
    while opening := fence.search(text, position):
        closing = _FENCE_CLOSING.search(text, opening.end())
        end, after = closing.span() if closing else (len(text), len(text))
        outside.append(text[position : opening.start()])
        sources.append(_tidy("\n" + text[opening.end() : end]))
        position = after
        if _SHOWN_OUTPUT.match(text, position):
            text = text[:position]
    if not sources or (not is_due and last_box("".join(outside) + text[position:]) is not None):
        return None
    call = Call(tool.name, "\n".join(sources), spelling="fence")
    return Found("".join(outside).strip(), text[:end].rstrip() + "\n```", [call], closed=closing is not None)


def _tidy(source: str) -> str:
    first, _, rest = source.partition("\n")
    if first.strip():  # Code on the tag's own line has no indentation to compare with.
        return f"{first.lstrip()}\n{rest}".rstrip()
    return textwrap.dedent(rest).strip("\n").rstrip()
