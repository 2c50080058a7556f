"""Pick the answer out of ordinary sentences, when no box marks it."""

import re
from typing import NamedTuple

from abacist.answers.boxes import CUT_OFF
from abacist.answers.spelling import FUNCTIONS
from abacist.answers.units import is_unit_word

MAX_SENTENCE_CHARACTERS = 2000
LOOK_BACK_SENTENCES = 4

OR_ELSE = (
    r"(?:or|but|though|although)(?:,? (?:maybe|perhaps|possibly|else|alternatively|is it|it|that|the answer"
    r"|could|might|may|is|be|also|even),?)*(?<!but)(?<!though)(?<!but it is)(?<!but the answer is)"
)

_SENTENCE_END = re.compile(
    r"(?<=[.?])(?<!\b[ap]\.m\.)(?<!\b[A-J]\.)(?<!\b(?:Mr|Ms|Dr|sq|vs)\.)(?<!Mrs\.)(?<!approx\.)(?<!\.\.)\s+"
    r"|(?<=!)\s+(?=[A-Z])|(?<=[。！？])|\n\s*"
)
_DISPLAY = re.compile(r"(?<!\\)\\\[.{0,2000}?\\\]|\$\$.{0,2000}?\$\$", re.DOTALL)
_NOISE = re.compile(r"<<[^<>]{0,200}>>|```\w*|</?(?:output|answer|result)>|<\|\w+\|>")
_TOKEN = re.compile(
    r"\\(?:text\w*|mbox|mathrm|begin|end)\{[^{}]*\}|\\[a-zA-Z]+"
    rf"|(?:{FUNCTIONS}|pi|inf|infinity|oo)\b|(?<=\d)[a-zA-Z]+"
    r"|(?P<word>(?:[^\W\da-zA-Z_πθ⁰¹²³⁴-⁹¼-¾⅐-⅞]|[a-zA-Z]){2,}(?:['’-][a-z]{2,}|['’][a-z])*|[^\W\d_\x00-\u2e7f]"
    r"|\b[aAI](?:['’][a-z]+|(?= [a-z]{2}| \$?\d+ [a-z]|(?<=a) \$?\d)))|[a-zA-Z]"
)
_BOLD = re.compile(r"(?<![\w)])\*\*([^*\n]+)\*\*")
_SHORT_WORDS = set("am an as at be by do go he if in is it me my no of oh ok on or so to up us we".split())  # noqa: SIM905
_HOLDS_VALUE = re.compile(r"\d|\\[a-zA-Z]|[π∞¼-¾]|\b(?:pi|infinity)\b|[a-zA-Z)] ?[-+*/^=] ?[a-zA-Z(]")
_RESULT = re.compile(r"(?i)(?:\b(?:is|are|was|were|be|equals|gives|get|leaves|leaving|total of)|[:是为])\W{0,4}$")
_CIRCUMSTANCE = re.compile(r"(?i)\b(?:in|for|after|over|per|on|during|from|within|every|with|than|at|by|to|of|among)\b")
_QUALIFIER = re.compile(
    r"(?:^|\b(?:is|be|equals) )(negative|minus|at (?:least|most)|(?:more|less|greater|fewer) than) $"
)
_REASON = re.compile(r"(?i),? (?:because|since|which|as (?!an? )|given that|where|not(?= )|rather than|instead of)\b")
_ALTERNATIVE = re.compile(rf"(?i)\W*(?:[a-z]+\W+){{0,2}}?{OR_ELSE}\W*|\W*(?:and|to|或者?|和)\W*")
_UNFINISHED = re.compile(
    r"(?i)(?:[-+*/=×÷,:;(\\{^，：]|\.\.\.|\b(?:the|an?|and|or|but|so|then|to|of|by|in|on|at|for|from|with|is|are|was"
    r"|be|we|i|he|she|they|that|which|if|has|have|will|now|next|times|plus|minus|equals|gives?|get|her|his|their))$"
)
_NO_CONCLUSION = re.compile(
    r"(?i)^\W*(?:(?:now|next|then|first|finally|so)\W+)?(?:let(?:'s| us| me(?! know))|(?:we|i)(?:'ll| will| still| now)?"
    r" (?:need to|must|have to)|(?:we|i)(?:'ll| will) (?!have|get|need)|wait|hmm|step \d)"
    r"|^\W*(?:now|next),? (?:we |i )?(?:can )?(?:find|compute|calculate|add|subtract|multiply|divide)\b[^=]*$"
    r"|\b(?:i (?:can(?:no|')t|do(?: no|n')t know|am not sure|am unable|give up)|not enough information)"
)


class Mention(NamedTuple):
    """A stretch of mathematics in a sentence, with its unit."""

    text: str
    start: int
    end: int


def sentences(text: str) -> list[str]:
    text = _DISPLAY.sub(lambda display: display[0].replace("\n", " "), _NOISE.sub("", text))
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def stated_value(statement: str) -> str | None:
    """The answer in what follows "the answer is": a value if there is one, or else the words."""
    statement = statement[:MAX_SENTENCE_CHARACTERS]
    if not statement.strip(" *$") or re.match(r"(?i)\W*(?:not|neither|unknown|unclear)\b", statement):
        return None
    if verdict := re.match(r"(?i)\W*(yes|no|true|false)\**(?:[.!]|$|,(?! (?:true|false)))", statement):
        return verdict[1]
    claim = _REASON.split(statement)[0]
    if not (found := _mentions(claim)):
        return None if _UNFINISHED.search(claim) and len(claim) > 2 else trimmed(claim) or None
    if not re.search(r"\w", claim[found[-1].end :]) and re.search(r"(?:[-+/=×÷^\\{(]|(?<= )\*)$", claim):
        return None
    return found[0].text if not re.search(r"\w", claim[: found[0].start]) else _choose(claim, found)


def concluding_value(text: str) -> str | None:
    """The value that a reply ends on. None if the reply stops in the middle of its work."""
    closing = [sentence[-MAX_SENTENCE_CHARACTERS:] for sentence in sentences(text)[-LOOK_BACK_SENTENCES:]]
    if not closing or _is_cut_off(closing[-1], is_whole_reply=len(closing) == 1):
        return None
    for sentence in reversed(closing):
        if _NO_CONCLUSION.search(sentence):
            return None
        if re.match(rf"(?i){OR_ELSE}\b", sentence) and len(closing) > 1:
            sentence = f"{closing[closing.index(sentence) - 1].rstrip('.')} {sentence}"
        claim = _REASON.split(sentence)[0]
        for part in (
            (claim, sentence) if not re.search(r"which (?:is|gives|makes|equals|means)", sentence) else [sentence]
        ):
            if found := _mentions(part):
                return _choose(part, found)
    return trimmed(closing[0]) or None if len(closing) == 1 and len(closing[0].split()) <= 3 else None


def trimmed(text: str) -> str:
    """Without the punctuation, emphasis and stray brackets around it."""
    text = re.sub(r"^(?:[\s,;:!?*_`\"“”。，：#>]|\.(?!\d)|['’]s?\s|[-–—] (?=\D))+", "", text)
    text = re.sub(r"(?<![.\d]\.)\.$", "", re.sub(r"(?<=\d)-$", "", text).rstrip(' \t,;:?*_`"“”。，！')).rstrip(' *_`"”')
    if text.count("(") + text.count("[") != text.count(")") + text.count("]"):
        text = re.sub(r"^[)\]]|\s*\\?[(\[]$", "", text).strip(" ,")
        text = re.sub(r"^\\?\((?=[^)\]]*$)|(?<=^[^(\[])\)$|^([^(\[]*?)\\?\)$", r"\1", text)
    return text.strip()


def _is_cut_off(sentence: str, is_whole_reply: bool) -> bool:
    if sentence.endswith(CUT_OFF) or (_UNFINISHED.search(sentence.removesuffix("**")) and len(sentence) > 1):
        return True
    if re.search(r"[.!?。！][\s*$\"”)]*$|\\[\])]$|\$$|\*\*$", sentence):
        return False
    if not (found := _mentions(sentence)):
        return not is_whole_reply and sentence[-1].isalnum()
    last, tail = found[-1], sentence[found[-1].end :]
    is_bare = last.start == 0 and not tail
    is_half_a_sum = re.search(r"\d ?[-+*×x] ?\$?[\d.]+$", last.text) and not (is_bare and is_whole_reply)
    return bool(is_half_a_sum) or "," in tail or len(tail.split()) > 4 or last.text.count("{") > last.text.count("}")


def _mentions(sentence: str) -> list[Mention]:
    """What lies between the words, with "3 or 4" kept as one."""
    words = [token for token in _TOKEN.finditer(sentence) if token["word"] and not _is_product(token, sentence)]
    found: list[Mention] = []
    for start, following in zip([0, *(word.end() for word in words)], [*words, None], strict=True):
        end = following.start() if following else len(sentence)
        stretch = re.split(r"(?<=[\d%$*]) \((?=[^,]*$)", sentence[start:end])[0]  # an aside, as in "18 (9 × 2)"
        if not _HOLDS_VALUE.search(stretch) or not (text := trimmed(stretch)):
            continue
        start += stretch.index(text) if text in stretch else 0
        end = start + len(text)
        if qualifier := _QUALIFIER.search(sentence, max(start - 25, 0), start):
            text = f"{qualifier[1]} {text}"
        if (unit := re.match(r"[*]* ?(万|亿|(?:square |cubic )?[a-zA-Z]+)", sentence[end:])) and is_unit_word(
            unit[1].split()[-1]
        ):
            text, end = f"{text} {unit[1]}", end + unit.end()
        text = re.sub(r"(?<=\d)!$", "", text) if len(words) > 1 and end == len(sentence) else text
        if found and _ALTERNATIVE.fullmatch(sentence, found[-1].end, start):
            joint = "and" if "and" in sentence[found[-1].end : start].split() else "or"
            found[-1] = Mention(f"{found[-1].text} {joint} {text}", found[-1].start, end)
        else:
            found.append(Mention(text, start, end))
    return found


def _is_product(word: re.Match[str], sentence: str) -> bool:
    """Whether letters such as the `xy` of `xy + 1` are variables."""
    if not word[0].isascii() or len(word[0]) > 3 or word[0].lower() in _SHORT_WORDS or len(word[0]) == 1:
        return False
    before, after = sentence[max(word.start() - 2, 0) : word.start()], sentence[word.end() : word.end() + 3]
    return bool(re.search(r"[+^{_]$|\+ $", before) or re.match(r"[+^}_]| \+ ", after))


def _choose(sentence: str, found: list[Mention]) -> str:
    """The one in bold, or else the last that is a result, as the 3 of "18 eggs in 3 days" is not."""
    bold = [m for m in found if any(b.start() <= m.start < b.end() for b in _BOLD.finditer(sentence))]
    best = None
    for mention in bold or found:
        before = sentence[: mention.start]
        is_aside = before.count("(") > before.count(")") or re.search(r"(?i)\b(?:if|when)\b[^,]*$", before)
        is_result = "=" in mention.text or _RESULT.search(before[-20:])
        lead_in = before[best.end :].rpartition(",")[2] if best else " ".join(before.split()[-1:])
        if not is_aside and (is_result or not _CIRCUMSTANCE.search(lead_in)):
            best = mention
    return (best or (bold or found)[-1]).text
