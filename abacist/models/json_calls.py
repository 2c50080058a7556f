"""Calls that a model wrote in its own tool-call syntax, and that its server passed on as text."""

import itertools
import json
import re
from collections.abc import Collection
from contextlib import suppress

from abacist.models.messages import Call

MARKER = re.compile(r"(?<!`)(?:<tool_call>(?![ \t]+tags?\b)|<function=|\[TOOL_CALLS\]|<\|python_tag\|>)")
MOST_BARE_TRIES = 8
_BARE = re.compile(r'^(?:```\w*\n)?[ \t]*(?=\[?\s{0,9}\{\s{0,9}"(?:name|type)")', re.MULTILINE)
_WRAPPING = re.compile(r"\A\s*(?:```\w*\s*)?|\s*```\s*\Z")
_END = re.compile(r"</tool_call>|</function>|<tool_response>|<\|eom_id\|>")
_NAMED = re.compile(r"([\w.-]+)\s*(?:>|\[ARGS\]|(?=<arg_key>|\{))(.*)", re.DOTALL)
_PARAMETER = re.compile(
    r"(?:<parameter=|<arg_key>)(\w+)(?:>|</arg_key>\s*<arg_value>)\n?(.*?)\n?(?:</parameter>|</arg_value>|\Z)",
    re.DOTALL,
)


def find_calls(text: str, names: Collection[str]) -> tuple[str, str, list[Call]] | None:
    """The words before the calls, the text to the end of them, and the calls. One that can't be read has no name."""
    if not (first := MARKER.search(text)):
        return _bare_call(text, names)
    calls, marker, end = [], first, first.start()
    while marker and not text[end : marker.start()].replace("</tool_call>", "").strip():
        following = MARKER.search(text, marker.end())
        limit = following.start() if following else len(text)
        closing = _END.search(text, marker.end(), limit)
        if body := text[marker.end() : closing.start() if closing else limit].strip():
            calls += _read(_WRAPPING.sub("", body), is_python=marker[0] == "<|python_tag|>")
        end = limit if not closing else closing.start() if closing[0] == "<tool_response>" else closing.end()
        marker = following  # type: ignore[assignment]
    tail = re.match(r"\s*</tool_call>", text[end:])
    return text[: first.start()], text[: end + (tail.end() if tail else 0)], calls or [Call("", "", spelling="json")]


def _bare_call(text: str, names: Collection[str]) -> tuple[str, str, list[Call]] | None:
    """Small models leave the tags out, and may go on to invent the result."""
    for start in itertools.islice(_BARE.finditer(text), MOST_BARE_TRIES):
        with suppress(ValueError, RecursionError):
            _, end = json.JSONDecoder(strict=False).raw_decode(text, start.end())
            if (calls := _from_json(text[start.end() : end])) and all(call.name in names for call in calls):
                return text[: start.start()], text[:end], calls
    return None


def _read(body: str, is_python: bool) -> list[Call]:
    if calls := _from_json(body):
        return calls
    if is_python:
        return [Call("python", body, spelling="json")]
    if named := _NAMED.fullmatch(body):
        parameters = dict(_PARAMETER.findall(named[2]))
        return [Call(named[1], json.dumps(parameters) if parameters else named[2].strip(), spelling="json")]
    return [Call("", body, spelling="json")]


def _from_json(body: str) -> list[Call]:
    try:
        found = json.loads(body, strict=False)
    except (ValueError, RecursionError):
        return []
    calls = []
    for each in found if isinstance(found, list) else [found]:
        match each:
            case {"name": str(name), "arguments": given} | {"name": str(name), "parameters": given}:
                calls.append(Call(name, given if isinstance(given, str) else json.dumps(given), spelling="json"))
    return calls
