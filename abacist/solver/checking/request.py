"""Recognising a request to check some working, in English or Chinese."""

import re

from abacist.errors import InputError
from abacist.solver.checking.opening import read_opening
from abacist.solver.checking.statements import read_clauses, read_parts
from abacist.solver.checking.typed import has_words, split_rows
from abacist.solver.notation.source import MAX_CHARACTERS

_WORK = r"(?:work(?:ings?)?(?: out)?|steps?|solution|algebra|maths?|answer|calculations?|homework|reasoning)"
_THIS = rf"(?:(?:my|this|these|the|the following) {_WORK}|this|that|these|it|the following)"
_RIGHT = r"(?:right|correct(?:ly)?|ok(?:ay)?|valid|wrong)"
_FAULT = r"(?:mistakes?|errors?|slips?)"
_ASKING = "|".join(
    [
        rf"(?:check|verify|review|mark|look over|go over) (?:(?:if|whether) {_THIS} (?:is|are) {_RIGHT}|{_THIS})"
        rf"(?: for (?:me|{_FAULT}))?",
        rf"(?:is|are) {_THIS} {_RIGHT}",
        rf"(?:did|have) i (?:do|done|get|got|solved?) {_THIS} {_RIGHT}|am i {_RIGHT}",
        rf"(?:find|spot|(?:where|what)(?:'s| is)|(?:is|are) there) (?:my|the|an?|any) {_FAULT}(?: in {_THIS}| here)?",
        rf"where did i (?:go wrong|make (?:a|the) {_FAULT})(?: here)?|what did i do wrong(?: here)?",
        rf"what(?:'s| is) wrong (?:with {_THIS}|here)|here(?:'s| is) my {_WORK}",
        r"请?你?(?:帮我|帮忙)?(?:检查|看看|批改|核对)(?:一下)?(?:我的|这个|下面的?|以下)?(?:解题|计算|解答)?(?:过程|步骤|解法|答案|作业)?(?:对不对|是否正确)?",
        r"(?:我的?|这样|这个?)?(?:解题|计算)?(?:过程|步骤|解法|做|算|解)?得?(?:对吗|对不对|正确吗|是否正确|哪里错了|错在哪里?|哪一?步错了)",
    ]
)
_REQUEST = rf"(?:(?:hi|hello|please|(?:can|could|would) you)[ ,]+)*(?:{_ASKING})(?:,? (?:please|thanks))?"
_PAUSE = r"[\s:?.!,：？。！，]"
_BEFORE = re.compile(
    rf"\s*(?:{_REQUEST}(?:{_PAUSE}+|(?![A-Za-z]{{2}})(?<![A-Za-z])))+(?:i (?:solved|started with|had) )?", re.I
)
_AFTER = re.compile(rf"(?<![A-Za-z]){_REQUEST}{_PAUSE}*$", re.I)
_I_SOLVED = re.compile(r"\s*i (?:solved|started with|had) ", re.I)


def without_request(text: str) -> str:
    """The text as it is, if it neither starts nor ends with a request."""
    if opening := _BEFORE.match(text):
        text = text[opening.end() :]
    if closing := _AFTER.search(text, max(0, len(text) - 120)):
        text = _I_SOLVED.sub("", text[: closing.start()], count=1).rstrip(" ,，.。")
    return text


def working_to_check(text: str) -> list[str] | None:
    """The lines of working, if the whole text is a request to check them and each can be read. Otherwise None."""
    if len(text) > MAX_CHARACTERS or (working := without_request(text)) == text:
        return None
    try:
        rows = split_rows(working)
        opening = read_opening(rows)
        claims = [claim.lstrip("=≈") for line in opening.lines for claim in line.claims]
        for claim in filter(has_words, claims):
            if opening.is_chain:
                read_parts(claim)
            else:
                read_clauses(claim, opening.problem.unknowns)
    except InputError:
        return None
    return rows if claims and (opening.is_chain or opening.problem.kind == "equations") else None
