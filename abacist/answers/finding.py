"""Find the final answer in a reply: in its last box, after "the answer is", or as the value that it ends on."""

import re

from abacist.answers.boxes import Box, find_boxes, spoken_part
from abacist.answers.prose import concluding_value, stated_value
from abacist.answers.sentences import OR_ELSE, sentences
from abacist.answers.spelling import for_reading

MAX_PROSE_CHARACTERS = 20_000  # how much of a reply's end is searched when it has no box
MAX_SHOWN_CHARACTERS = 2000
MAX_LISTED_BOXES = 100

_MARKERS = (
    r"\b(?:answer|final result)\b(?: to [\w ]{1,30}?)?[*_ ]*(?:(?:is|(?:would|should|must|will) be)\b[*_ ]*:?|[:=])",
    r"^[#* ]*(?:final )?answer[* ]*$|<answer>",
    r"\b(?:antwort|respuesta|réponse|jibu|ответ) ?(?::|(?:ist|lautet|es|est|ni)\b)|(?:答案|答え?)[是为為は:：][:：]?",
    r"####(?!#)(?= *(?!\d+[.)] +\S)(?:[-−$\\(.\d]|\S+ *$|$))",  # GSM8K's mark, and not a Markdown heading
    r"^(?-i:A):(?=.*\s*\Z)",
)
_MARKER = re.compile("|".join(_MARKERS), re.IGNORECASE | re.MULTILINE)
_OR_MARKER = re.compile(r"(?i)[.,]?\s{1,4}or,? (?:the )?answer(?::| is)")
_REMARK = re.compile(r"(?:(?:in|also|indeed) )?(?:correct|right|reasonable|consistent|valid|simplest)\b")
_WORKING = re.compile(r"(?i)\W*(?:first|let|to (?:find|solve)|we (?:need|start|first)|step)\b|.*:$")
_RETRACTION = re.compile(
    r"(?i)\b(?:wait\W+(?:no|that)|no\W+wait|actually,|oops|sorry|i mean|correction|on second thought"
    r"|made (?:a mistake|an error)|(?:that|this)(?: is|'s| was) (?:wrong|incorrect|not right)|correct(?:ed)? answer)"
)
_INSTEAD = re.compile(r"(?i)\W*?(?:(?:it|that)(?:'s| is| should be| must be) | (?=[-$\d][^=\n]{0,20}$))(.+)")
_DRESSING = re.compile(r"\\(?:text|mbox)\b|\\[()\[\],; ]|\\q?quad|[${}*]")
_NEXT_BOX = re.compile(
    rf"(?i)(?:[\w ]{{0,12}}?(?:[,;]|,? ?\band\b)|.{{0,40}}?\b{OR_ELSE},?|,? ?or\b[^.]{{0,40}}|)(?: ?[a-z](?:_\w)? ?=)?"
)
_VALUE = r"-?\d+(?:[.,/]\d+)*%?"
_OR_VALUE = re.compile(rf"(?i)[.,]? ?\(?{OR_ELSE} ({_VALUE}|(?-i:\(?[A-E]\)?))(?: ?[.,?)]|$)")
_VALUE_OR = re.compile(rf"(?i)(?:^|[a-z:=] )({_VALUE}),? {OR_ELSE}$")


def final_answer(text: str) -> str | None:
    """The short final answer of a reply, or None if it gives none or was cut off. A hedge is returned whole."""
    answer = find_answer(text)
    return answer if not answer or len(answer) > MAX_SHOWN_CHARACTERS else for_reading(answer) or None


def find_answer(reply: str) -> str | None:
    """The final answer as it was written."""
    text = spoken_part(reply)
    if boxes := find_boxes(text):
        return _amended(text[boxes[-1].end :]) or _boxed(text, boxes)
    text = text[-MAX_PROSE_CHARACTERS:]
    if (statement := last_statement(text)) is None:
        return concluding_value(text)
    first, rest = statement
    if (rest and _WORKING.match(first)) or not (answer := stated_value(first)):
        return concluding_value(rest)
    return _amended(rest) or _with_afterthought(answer, rest)


def last_statement(text: str) -> tuple[str, str] | None:
    """The sentence that follows the last "the answer is" or the like, and the text after that."""
    text = _OR_MARKER.sub(" or", text[-MAX_PROSE_CHARACTERS:])
    for marker in reversed(list(_MARKER.finditer(text))[-5:]):
        first, *rest = sentences(text[marker.end() :].lstrip("*_ \n")) or [""]
        if not _REMARK.match(first):  # as in "This answer is reasonable."
            return first, "\n".join(rest)
    return None


def _amended(rest: str) -> str | None:
    """The new answer, if what follows an answer takes it back."""
    rest = rest[-MAX_PROSE_CHARACTERS:]
    if not (retraction := _RETRACTION.search(rest)):
        return None
    if not (statement := last_statement(rest)):
        instead = _INSTEAD.match(rest, retraction.end())
        return stated_value(instead[1]) if instead else None
    answer = stated_value(statement[0])
    return answer if answer and re.search(r"\d|^\W*[A-J]\W*$", answer) else None


def _boxed(text: str, boxes: list[Box]) -> str | None:
    """The last box, together with any that are listed beside it or offered in its place."""
    if not (last := boxes[-1]).content:
        return None
    contents, first = [last.content], last
    for box in reversed(boxes[-MAX_LISTED_BOXES:-1]):
        gap = text[box.end : first.start]
        if len(gap) > 200 or not _NEXT_BOX.fullmatch(bare := _undressed(gap)) or ("\n" in gap and not bare):
            break
        contents, first = [box.content or "", *contents], box
    after = text[last.end : last.end + 100]
    if re.match(r"\$? ?\\?%", after) and len(contents) == 1 and "%" not in last.content:
        return last.content + r"\%"
    if offered := _VALUE_OR.search(_undressed(text[max(first.start - 100, 0) : first.start])):
        contents.insert(0, offered[1])
    return _with_afterthought(", ".join(dict.fromkeys(contents)), after)


def _with_afterthought(answer: str, rest: str) -> str:
    other = _OR_VALUE.match(_undressed(rest[:100]))
    return f"{answer} or {other[1]}" if other else answer


def _undressed(text: str) -> str:
    return " ".join(_DRESSING.sub(" ", re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)).split())
