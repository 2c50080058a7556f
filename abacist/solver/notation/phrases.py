"""Cutting a text into phrases of the vocabulary and stretches of maths, with nothing left over."""

import re
from dataclasses import dataclass, field

from abacist.solver.notation import names
from abacist.solver.notation.layouts import closing
from abacist.solver.notation.source import Source
from abacist.solver.notation.vocabulary import WORD, Senses, phrases_at

_NUMBERS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_PLACES = {"integer": 0, "whole number": 0, "tenth": 1, "hundredth": 2, "thousandth": 3, "ten-thousandth": 4}
_VALUES = (
    {word: value for words in (_NUMBERS, _ORDINALS, "零一二三四五六七八九十") for value, word in enumerate(words)}
    | _PLACES
    | {"两": 2, "tenth": 1}
)
_COUNT = rf"(\d{{1,3}}|{'|'.join(_NUMBERS)}|[一二两三四五六七八九十])"
_ORDINAL = rf"(?:(\d{{1,3}})(?:st|nd|rd|th)|({'|'.join(_ORDINALS[:-1])}))"
_ROUND = (
    r"(?:(?:round(?:ed|ing)?|approximate)(?: (?:your|the|all))?(?: (?:answers?|solutions?|results?))? "
    r"|correct |accurate )?"
)
_POWER = r"\$?[a-z]\^[({]?(\d{1,3})[)}]?\$?"

# Phrases with a number or a letter in them, which is their meaning.
_PATTERNS = [
    (role, re.compile(f"(?:{pattern})(?![A-Za-z])", re.IGNORECASE))
    for role, pattern in [
        ("degree", rf"(?:(?:of|up to|to|through|with) )?(?:degree|order) \$?(?:n ?= ?)?{_COUNT}(?![\d.]\d)"),
        ("degree", rf"(?:(?:up )?to (?:the )?)?{_ORDINAL}[- ](?:degree|order)"),
        (
            "degree",
            rf"(?:up to|through|as far as)(?: and including)?(?: the)?(?: term in)? {_POWER}(?: term)?",
        ),
        ("degree", rf"{_COUNT} ?[阶次](?!方)"),
        ("places", rf"{_ROUND}(?:to )?{_COUNT} ?(?:decimal places?|d\.p\.?|dp)|(?:结果)?保留{_COUNT}位小数"),
        ("places", rf"{_ROUND}to the nearest ({'|'.join(_PLACES)})"),
        ("figures", rf"{_ROUND}(?:to )?{_COUNT} ?(?:significant (?:figures?|digits?)|sig figs?|s\.f\.?|sf)"),
        ("terms", rf"first {_COUNT} non-?zero terms"),
        ("ordinal", _ORDINAL),
        ("adjective", r"\d ?(?:[*x]|\\times|by) ?\d(?=\$? (?:system|matri|linear|determinant))"),
        ("courtesy", r"\d{1,2} (?:marks?|points?|pts?|分)(?=[)\]])"),
        ("derive", r"(?:d/d([a-z])|\\frac\{d\}\{d([a-z])\})(?=(?:\$|\\\))? of )"),
        ("variable", r"w\.r\.t\.?"),
    ]
]
_ANY_PATTERN = re.compile("|".join(pattern.pattern for _, pattern in _PATTERNS), re.IGNORECASE)
_NEXT = re.compile(
    rf"(?P<within>∈|\\in(?![A-Za-z]))|(?P<word>{WORD.pattern}|(?<![\w.^])\d|\\frac(?=\{{d\}}))"
    r"|\\(?:begin|end)\{\w+\*?\}(?:\{[lcr| ]+\})?|\\[A-Za-z]+|\\.|_\{?\s*[A-Za-z]+"
    r"|(?P<pause>[:?]|(?<!\.)\.(?![\d.])|(?<![\w)}])!(?!=)|(?<=[A-Za-z]{3})!(?!=))"
)
_EDGE = r"(?:[\s,;$`\"“]|\\[()\[\],; ]|\\q?quad)*"
_START, _END = (
    re.compile(_EDGE),
    re.compile(r"(?:[\s,;$`]|[()\[\],; ]\\(?!\\)|dauqq?\\)*"),
)  # the second reads backwards
_METHOD_ROLES = {"technique", "technique_word"}
_NOUNS = {"noun", "goal", "operator", "adjective", "qualifier", "form"}
_FRACTION_OR_PERCENT = re.compile(r"(?:%|^\W*\d+/\d+\W*|^\W*\\frac\{\d+\}\{\d+\}\W*)\s*$")


@dataclass
class Phrase:
    senses: Senses  # for a stretch of maths, just the role "maths"
    source: Source

    def __contains__(self, role: str) -> bool:
        return role in self.senses


def split_phrases(source: Source, declared: frozenset[str]) -> list[Phrase]:
    """A word that isn't in the vocabulary stays in the maths, where it is refused unless it can be a name."""
    return _Splitter(source, declared).run()


def trimmed(source: Source) -> Source:
    """Without the spaces, commas and marks of LaTeX's maths mode around it."""
    start, end = _START.match(source.text), _END.match(source.text[::-1])
    assert start and end
    return source[start.end() : max(start.end(), len(source.text) - end.end())]


@dataclass
class _Splitter:
    source: Source
    declared: frozenset[str]
    phrases: list[Phrase] = field(default_factory=list)
    start: int = 0  # of the maths that is being passed over

    def run(self) -> list[Phrase]:
        at = 0
        while found := _NEXT.search(self.source.text, at):
            at = found.end()
            if found.lastgroup == "word":
                at = self._word(found) or at
            elif found.lastgroup:
                self._add({"slot": "in"} if found["within"] else {"pause": found[0]}, *found.span())
        self._add({"end": ""}, len(self.source.text), len(self.source.text))
        return self._joined()

    def _add(self, senses: Senses, start: int, end: int) -> int:
        before = self.source.text[self.start : start].rstrip()
        opening = self.start + len(before) - 1
        if (
            before[-1:] in ("(", "[")
            and not before.endswith(("\\(", "\\["))
            and "pause" not in senses
            and (close := closing(self.source.text, opening))
        ):  # an aside, such as "(if it exists)"
            self.source = self.source.without(opening, opening + 1, ",").without(close, close + 1, ",")
        stretch = self.source[self.start : start]
        maths = trimmed(stretch)
        if maths.text:
            if re.match(r"[^\S\n]*[,;\n]", stretch.text):
                self.phrases.append(Phrase({"pause": ","}, stretch[:1]))
            self.phrases.append(Phrase({"maths": ""}, maths))
        if re.search(r"[,;\n][\s$]*$", stretch.text[-40:]):
            self.phrases.append(Phrase({"pause": ","}, stretch[-1:]))
        self.phrases.append(Phrase(senses, self.source[start:end]))
        self.start = end
        return end

    def _word(self, found: re.Match[str]) -> int | None:
        text, at = self.source.text, found.start()
        if _ANY_PATTERN.match(text, at):
            role, match = next((role, match) for role, pattern in _PATTERNS if (match := pattern.match(text, at)))
            meaning = next(filter(None, match.groups()), "").lower()
            senses = {"slot": role} if role == "variable" else {role: str(_VALUES.get(meaning, meaning))}
            return self._add(senses, *match.span())
        if found[0] in ("a", "A") and self._is_article(found):
            return self._add({"article": ""}, *found.span())
        for end, senses in phrases_at(text, at):
            if senses.keys() - _METHOD_ROLES and not self._is_maths(at, end, senses):
                return self._method(self._add(senses, at, end)) if "method" in senses else self._add(senses, at, end)
        return None

    def _is_article(self, found: re.Match[str]) -> bool:
        text = self.source.text
        follows_word = not text[self.start : found.start()].strip() and text[found.end() : found.end() + 1] == " "
        return (
            follows_word
            and any(_NOUNS & senses.keys() or "degree" in senses for _, senses in phrases_at(text, found.end())[:1])
        ) or (follows_word and bool(re.match(r" (?:degree|order|\w+[- ](?:degree|order))", text[found.end() :][:30])))

    def _is_maths(self, start: int, end: int, senses: Senses) -> bool:
        """Whether a word of the vocabulary is here a name, a function or a product of letters."""
        text = self.source.text
        word, before, after = text[start:end], text[self.start : start][-40:], text[end : end + 40]
        if not word.isascii():
            return False
        if word in self.declared or after[:1] == "_":
            return True
        if re.match(r"\s*[({]\s*\S+?\s*(?:->|\\to)", after) and word.lower() in ("lim", "limit"):
            return True
        if after[:1] == "(" and (names.is_known(word) or word in (*names.MATRIX_FUNCTIONS, "Matrix")):
            return True
        if word == "choose":
            return bool(before.strip())
        if names.is_known(word.split()[-1]) and re.match(r"[(_]|\s+[\w(]\b", after):
            return word.split()[-1] in ("log", "ln")
        follows_operator = re.search(r"[-+*/^=<>]\s*$|[\d)}(]$", before) and not before.endswith("\\)")
        if names.may_be_product(word):
            return bool(follows_operator or re.match(r"\s*[=*/^)<>]|[-+]|\s+[-+]\s", after))
        is_operand = re.match(r"\s*(?:[=*/^]|\+ )", after) or re.search(r"[-+*/=]\s*$", before)
        return bool(is_operand and _NOUNS & senses.keys() and word.isalpha() and not re.match(r" (?:of|from) ", after))

    def _method(self, at: int) -> int:
        """After "using" or "by", take the name of a method if there is one."""
        text, start, end, meaning, is_named = self.source.text, at, at, "", False
        while found := [each for each in phrases_at(text, at) if _METHOD_ROLES & each[1].keys()]:
            if "form" in phrases_at(text, at)[0][1] and not is_named:
                break
            word = text[at : found[0][0]].strip(" -").lower()
            at, senses = found[0]
            if (len(word) == 1 or names.is_known(word)) and not re.match(r" [A-Za-z]{3}", text[at : at + 4]):
                break
            meaning, is_named = meaning or senses.get("technique", ""), is_named or "technique" in senses
            if is_named and (word == "it" or word not in ("a", "an", "the", "of", "and", "or", "by", "for", "use")):
                end = at
            at += text.startswith(", ", at)
        return self._add({"technique": meaning}, start, end) if is_named else start

    def _joined(self) -> list[Phrase]:
        """With "and", "plus" and the like taken into the maths on both sides of them."""
        joined: list[Phrase] = []
        is_open = False  # whether the last stretch of maths ends in an operator
        for index, phrase in enumerate(self.phrases):
            following = self.phrases[min(index + 1, len(self.phrases) - 1)]
            if "link" in phrase and "maths" in following and len(joined) > 1 and joined[-1].senses == {"pause": ","}:
                joined = joined[:-1] if "maths" in joined[-2] else joined
            last = joined[-1] if joined and "maths" in joined[-1] else None
            is_between = last and "maths" in following
            if last and is_open and "maths" in phrase:
                last.source += phrase.source
            elif last and "symbol" in phrase:
                sign = phrase.senses["symbol"]
                last.source += sign if sign[0] in "^%!" else f" {sign} "
                last.source += " " * (sign in ("^2", "^3"))
            elif last and is_between and "link" in phrase:
                last.source += f" {phrase.senses['link']} "
            elif last and is_between and self._means_times(last, phrase, following):
                last.source += " * "
            else:
                joined.append(phrase)
            is_open = "maths" not in phrase and joined[-1] is last
        return joined

    def _means_times(self, last: Phrase, phrase: Phrase, following: Phrase) -> bool:
        """As in "15% of 80" and "80的15%". The "of" in "from 0 to 1/2 of x" is another."""
        if phrase.senses.get("slot") == "的":
            return bool(re.fullmatch(r"[\d.]+ ?%|\d+/\d+", following.source.text))
        has_limits = any(each.senses.get("slot") in ("to", "between") for each in self.phrases)
        is_share = not has_limits and _FRACTION_OR_PERCENT.search(last.source.text[-40:])
        return phrase.senses.get("slot") == "of" and bool(is_share)
