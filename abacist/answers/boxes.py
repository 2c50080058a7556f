"""The part of a reply that can hold its answer, and the boxes in it."""

import re
from typing import NamedTuple

from abacist.answers.brackets import closing_brace

_BOX = re.compile(r"\\(?:boxed|fbox|framebox)(?: *\{| +(?P<bare>[^\s${}]+))")
_CODE = re.compile(r"```(?:python|py)\b.*?(?:(?P<fenced>```)|\Z)|<code>.*?(?:(?P<tagged></code>)|\Z)", re.DOTALL)
_PLACEHOLDER = re.compile(r"[\s.?]*|\\[lc]?dots|(?:\\text\{)?<?(?:your |final )*answer(?: here)?>?\}?", re.IGNORECASE)

_THINKING = r"(?i)[<\[◁]{}(?:seed:)?(?:think(?:ing)?|thought|reasoning)[>\]▷]|<\|{}_of_thought\|>|<\|channel\|>{}"
_THINKING_OPENS = re.compile(_THINKING.format("", "begin", "analysis"))
_THINKING_CLOSES = re.compile(_THINKING.format("/", "end", "final"))

CUT_OFF = "…"


class Box(NamedTuple):
    content: str | None  # None if the reply ends inside it
    start: int
    end: int


def spoken_part(reply: str) -> str:
    """The reply without its thinking and its programs."""
    after_thinking = _THINKING_OPENS.split(_THINKING_CLOSES.split(reply)[-1])[0]
    return _CODE.sub(lambda code: "\n" if code.lastgroup else f"\n{CUT_OFF}", after_thinking)


def find_boxes(text: str) -> list[Box]:
    boxes: list[Box] = []
    position = 0
    while opening := _BOX.search(text, position):
        if opening["bare"]:
            content, position = opening["bare"].rstrip(".,"), opening.end()
        elif (closing := closing_brace(text, opening.end() - 1)) is not None:
            content, position = text[opening.end() : closing].strip(), closing + 1
        elif (position := text.rfind("\\boxed")) > opening.start():
            continue  # a slip of the braces, since the reply goes on to another box
        else:
            return [*boxes, Box(None, opening.start(), len(text))]
        if not _PLACEHOLDER.fullmatch(content):
            boxes.append(Box(content, opening.start(), position))
    return boxes


def last_box(text: str) -> str | None:
    """What the last `\\boxed{…}` holds, outside thinking and code. None if there is none or it was cut off."""
    boxes = find_boxes(spoken_part(text))
    return boxes[-1].content if boxes else None
