"""Find the final answer in a reply: in its last box, after "the answer is", or as the value that it ends on."""

import re

from abacist.answers.boxes import Box, find_boxes, spoken_part
from abacist.answers.mentions import SUPPOSITION, Mention, with_its_words
from abacist.answers.prose import concluding_value, stated_value
from abacist.answers.sentences import OR_ELSE, sentences, trimmed
from abacist.answers.spelling import FUNCTIONS, for_reading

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

# The mathematics that touches a box. A dash with a space after it is a bullet, unless it follows a value.
_ATOM = rf"(?:\d+(?:\.\d+)?|\\(?:[dt]?frac|boxed|pi|{FUNCTIONS})(?![a-z]) ?|[{{}}π√]|(?<![\w\\'])[a-z](?![a-zA-Z']))"
_SIGN = r"(?:[-+−/^×÷]|(?<!\*)\*(?![* ]*$|\*)|\\(?:times|cdot|div|pm)(?![a-z]))"
_BEFORE_BOX = re.compile(
    rf"(?:(?<![\w\-])[-−]|(?:(?<=[=$])|(?<== ))[-−] |\\pm ?)?(?:{_ATOM}(?: ?{_SIGN} ?)?|(?<!\\)\()*+\Z"
)
_AFTER_BOX = re.compile(
    rf"(?: ?{_SIGN} ?\(?{_ATOM}|{_ATOM}|(?<=\}})[a-z]\b|(?: |\\,)(?=\\(?:sqrt|pi|d?frac)))*+(?P<goes_on> ?=)?"
)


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
        is_steps = re.match(r"[*_\s]*1[.)] .*\n+2[.)] ", text[marker.end() :])
        is_supposed = SUPPOSITION.search(text[max(marker.start() - 30, 0) : marker.start()])
        if not (is_steps or is_supposed or _REMARK.match(first)):  # as in "This answer is reasonable."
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
        if len(gap) > 200 or not _NEXT_BOX.fullmatch(bare := _undressed(gap)) or (not bare and re.search("\n|{", gap)):
            break
        contents, first = [box.content or "", *contents], box
    before, after = text[max(first.start - 100, 0) : first.start], text[last.end : last.end + 100]
    contents = contents if contents[1:] else [_in_context(last.content, before, after)]
    if offered := _VALUE_OR.search(_undressed(before)):
        contents.insert(0, offered[1])
    return _with_afterthought(", ".join(dict.fromkeys(contents)), after)


def _in_context(content: str, before: str, after: str) -> str:
    """The whole value that a box is part of, as in `-□`. A blank that it fills, as in `3 + □ = 7`, is whole."""
    left, right = _BEFORE_BOX.search(before), _AFTER_BOX.match(after)
    if left and right and not right["goes_on"] and re.search(r"[^{}(]", left[0] + right[0]):
        inner = content if re.fullmatch(r"[\w.]+", content) and not left[0][-1:].isdigit() else f"({content})"
        whole = left[0] + inner + right[0]
        return trimmed(re.sub(r"\}$", "", whole) if whole.count("}") > whole.count("{") else whole)
    content += r"\%" if re.match(r"\$? ?\\?%", after) and "%" not in content else ""
    denial = "not " if re.search(r"(?:not|n't)(?: be)?$", _undressed(before.rpartition("\n")[2])) else ""
    line = denial + " " + _undressed(after.partition("\n")[0]).lstrip("\\% ")
    is_number = re.fullmatch(r"[-\d.,/\\%$]+", content)
    return with_its_words(Mention(content, len(denial), len(denial)), line, False).text if is_number else content


def _with_afterthought(answer: str, rest: str) -> str:
    other = _OR_VALUE.match(_undressed(rest[:100]))
    return f"{answer} or {other[1]}" if other else answer


def _undressed(text: str) -> str:
    return " ".join(_DRESSING.sub(" ", re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)).split())
