"""Pick the answer out of ordinary sentences, when no box marks it."""

import re

from abacist.answers.boxes import CUT_OFF
from abacist.answers.mentions import find_mentions, main_mention
from abacist.answers.sentences import OR_ELSE, sentences, trimmed

MAX_SENTENCE_CHARACTERS = 2000
LOOK_BACK_SENTENCES = 4

_DENIAL = re.compile(r"(?i)\W*(?:not|neither|unknown|unclear)\b")
_VERDICT = re.compile(r"(?i)\W*(yes|no|true|false)\**(?:[.!]|$|,(?! (?:true|false)))")
_REASON = re.compile(
    r"(?i),? (?:because|since|which(?! (?:is|gives|makes|equals|means) \W*\d)|as (?!an? )|given that|where"
    r"|(?<=, )not(?= )|and not|rather than|instead of)\b"
)
# What may stand between "the answer is" and a value: a clause of its own, adverbs, or a name for the value.
_HARMLESS = re.compile(
    r".*\b(?:that|s?he|it|they|we|there|is|are|was|were|ha[sd]|have|will|to be|equals)\b.*"
    r"|(?:(?:\w+ly|about|approx|around|then|thus|therefore|hence|so|just|still|again|also|now|indeed|always|either|both"
    r"|equal to|given by|as follows|in fact|of course|the (?:number|value|\w+ion)|an? \w+ of) )*"
    r"(?:(?!under|over|above|below|beyond|past|half|\w*sine|but|except|milioni|elfu)(?:an? )?\w+ )?"
)
_EXPLANATION = re.compile(r"(?i)\W*(?:explanation|reason|solution|working|here(?:'s| is) (?:how|why)|because)")

_FINISHED = re.compile(r"[.!?。！][\s*$\"”)]*$|\\[\])]$|\$$|\*\*$")
_UNFINISHED = re.compile(
    r"(?i)(?:[-+*/=×÷,:;(\\{^，：]|\.\.\.|\b(?:the|an?|and|or|but|so|then|to|of|by|in|on|at|for|from|with|is|are|was"
    r"|be|we|i|he|she|they|that|which|if|has|have|will|now|next|times|plus|minus|equals|gives?|get|her|his|their))$"
)
# A step that is announced, with no result after it.
_PLAN = re.compile(
    r"(?i)\W*(?:(?:now|next|then|first|finally|so)\W+)?"
    r"(?:let(?:'s| us| me(?! know))|wait|hmm|step \d"
    r"|(?:(?:we|i)(?:'ll| will| still| now| can| must|(?: need| have) to)* )?"
    r"(?:find|compute|calculate|add|subtract|multiply|divide|determine|check|solve|work out|figure|convert|use)\b)"
    r"(?!.*(?:=|\b(?:get|gives|giving|is|obtain)\b|:) *\W?\d)"
)
_SURRENDER = re.compile(r"(?i)\bi (?:can(?:no|')t|do(?: no|n')t know|am not sure|am unable|give up)|not enough info")
_COURTESY = re.compile(r"(?i)\W*(?:let me know|feel free|would you|do you want|if you)|.*\?$")


def stated_value(statement: str) -> str | None:
    """The answer in what follows "the answer is": a value if there is one, or else the words."""
    statement = statement[:MAX_SENTENCE_CHARACTERS]
    if _DENIAL.match(statement):
        statement = "".join(re.split(r"(?:[,;] | but )(?:but )?(?:it(?: is|'s) )?", statement, maxsplit=1)[1:])
    if not statement.strip(" *$"):
        return None
    if verdict := _VERDICT.match(statement):
        return verdict[1]
    claim = _REASON.split(statement)[0]
    if not (found := find_mentions(claim)):
        return None if _UNFINISHED.search(claim) and len(claim) > 2 else trimmed(claim) or None
    if not re.search(r"\w", claim[found[-1].end :]) and re.search(r"(?:[-+/=×÷^\\{(]|(?<= )\*)$", claim):
        return None
    lead_in = claim[: found[0].start]
    if re.fullmatch(r"[a-z ]+", lead_in) and not _HARMLESS.fullmatch(lead_in) and lead_in not in found[0].text:
        return trimmed(claim)  # as in "anything but 18"
    return main_mention(claim, found) if re.search(r"\w", lead_in) else found[0].text


def concluding_value(text: str) -> str | None:
    """The value that a reply ends on. None if the reply stops in the middle of its work."""
    every = [sentence[-MAX_SENTENCE_CHARACTERS:] for sentence in sentences(text)]
    if len(every) > 1 and _EXPLANATION.match(every[1]) and len(every[0].split()) <= 3:
        every = every[:1]  # the answer came first
    if not every or _is_cut_off(every[-1], is_whole_reply=len(every) == 1):
        return None
    for index in reversed(range(len(every))[-LOOK_BACK_SENTENCES:]):
        sentence = every[index]
        if _PLAN.match(sentence) or _SURRENDER.search(sentence):
            return None
        if index and re.match(rf"(?i){OR_ELSE}\b", sentence):
            sentence = f"{every[index - 1].rstrip('.')} {sentence.rstrip('?')}"
        for part in () if _COURTESY.match(sentence) else (_REASON.split(sentence)[0], sentence):
            if found := find_mentions(part):
                return main_mention(part, found)
    is_terse = len(every) == 1 and len(every[0].split()) <= 3 and not _COURTESY.match(every[0])
    return (is_terse and trimmed(every[0])) or None


def _is_cut_off(sentence: str, is_whole_reply: bool) -> bool:
    sentence = re.sub(r"(\.\d{4,})(?:…|\.\.\.)$", r"\1.", sentence)  # a decimal that goes on
    if sentence.endswith(CUT_OFF) or (_UNFINISHED.search(sentence.removesuffix("**")) and len(sentence) > 1):
        return True
    if _FINISHED.search(sentence):
        return False
    if not (found := find_mentions(sentence)):
        return not is_whole_reply and sentence[-1].isalnum()
    last, tail = found[-1], sentence[found[-1].end :]
    is_all_there_is = is_whole_reply and last.start == 0 and not tail
    is_half_a_sum = re.search(r"\d ?[-+*×x] ?\$?[\d.]+$", last.text) and not is_all_there_is
    runs_on = "," in tail or (len(tail.split()) > 4 and not re.match("Therefore|Thus|Hence", sentence))
    return bool(is_half_a_sum) or runs_on or last.text.count("{") > last.text.count("}")
