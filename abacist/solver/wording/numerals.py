"""Phrases with a number or a letter in them, such as "of degree 3", which a list of words can't hold."""

import re

from abacist.solver.wording.vocabulary import Senses

_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ORDINALS = ["zeroth", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_PLACES = {"integer": 0, "whole number": 0, "tenth": 1, "hundredth": 2, "thousandth": 3, "ten-thousandth": 4}
_VALUES = {word: value for words in (_NUMBERS, _ORDINALS, "零一二三四五六七八九十") for value, word in enumerate(words)}
_VALUES |= _PLACES | {"两": 2, "linear": 1, "quadratic": 2, "cubic": 3, "quartic": 4}

_COUNT = rf"(\d{{1,3}}|{'|'.join(_NUMBERS)}|[一二两三四五六七八九十])"
_ORDINAL = rf"(?:(\d{{1,3}})(?:st|nd|rd|th)|({'|'.join(_ORDINALS)}))"
_ROUND = (
    r"(?:(?:round(?:ed|ing)?|approximate)(?: (?:your|the|all))?(?: (?:answers?|solutions?|results?))? "
    r"|correct |accurate )?"
)
_VARIABLES = r"(?:the variables?|\$?[a-z]\$?(?: and \$?[a-z]\$?)?)"
_POWER = r"\$?[a-z]\^[({]?(\d{1,3})[)}]?\$?"

# The role of each. What it captures is its meaning.
_PHRASES = [
    ("degree", rf"(?:(?:of|up to|to|through|with) )?(?:degree|order) \$?(?:n ?= ?)?{_COUNT}(?!\.?\d)"),
    ("degree", rf"(?:(?:up )?to (?:the )?)?{_ORDINAL}[- ](?:degree|order)"),
    ("degree", rf"(?:up to|through|as far as)(?: and including)?(?: the)?(?: term in)? {_POWER}(?: term)?"),
    ("places", rf"{_ROUND}(?:to )?{_COUNT} ?(?:decimal places?|d\.p\.?|dp)"),
    ("places", rf"{_ROUND}to the nearest ({'|'.join(_PLACES)})"),
    ("figures", rf"{_ROUND}(?:to )?{_COUNT} ?(?:significant (?:figures?|digits?)|sig figs?|s\.f\.?|sf)"),
    ("term_count", rf"first {_COUNT} (?:non-?zero )?terms"),
    ("degree", r"(linear|quadratic|cubic|quartic)(?= taylor| maclaurin)"),
    ("courtesy", r"(?:in|for) (?:exercises?|problems?|questions?) \d+(?:(?: ?- ?| to | through | and )\d+)?(?=[,:])"),
    ("courtesy", r"part (?:[12]|i|ii)(?=[.,:)]| to )"),
    ("ordinal", _ORDINAL),
    ("adjective", r"\d ?(?:[*x]|\\times|by) ?\d(?=\$? (?:system|matri|linear|determinant))"),
    ("courtesy", r"\d{1,2} ?(?:marks?|points?|pts?|分)(?=[)\]])"),
    ("derive", r"(?:d/d([a-z])|\\frac\{d\}\{d([a-z])\})(?=(?:\$|\\\))? of )"),
    ("form", r"(?:standard )?form (?:\$|\\\()?[ax] ?\+ ?(?:[by] ?i|i[by])"),
    ("courtesy", rf"(?:for|at|using|with) the (?:given|indicated|specified) values?(?: of {_VARIABLES})?"),
    ("courtesy", r"(?:with|whose) (?:a )?coefficient (?:of |is )?1"),
    ("degree", r"(?:(?<=polynomial )|(?<=polynomial \$))[tp]_\{?(\d{1,2})\}?(?:\([a-z]\))?"),
    ("slot", r"w\.r\.t\.?"),
]
_CHINESE_PHRASES = [("degree", rf"{_COUNT} ?[阶次](?!方(?!程))"), ("places", rf"(?:结果)?保留{_COUNT}位小数")]
_MEANINGS = {"form": "standard", "slot": "variable"}
_ANY = re.compile(
    "|".join(
        f"(?P<{role}_{index}>{pattern})"
        for index, (role, pattern) in enumerate(
            [(role, f"{each}(?![a-z])") for role, each in _PHRASES] + _CHINESE_PHRASES
        )
    ),
    re.IGNORECASE,
)


def numeral_phrase_at(text: str, at: int) -> tuple[int, Senses] | None:
    if not (match := _ANY.match(text, at)) or not match.lastgroup:
        return None
    role = match.lastgroup.rpartition("_")[0]
    captured = [*filter(None, match.groups()), ""][1].lower()
    return match.end(), {role: _MEANINGS.get(role) or str(_VALUES.get(captured, captured))}
