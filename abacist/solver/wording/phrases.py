"""Cutting a text into phrases of the vocabulary and stretches of maths, with nothing left over."""

import re
from dataclasses import dataclass, field

from abacist.solver.notation import names
from abacist.solver.notation.layouts import closing, pieces
from abacist.solver.notation.source import Source
from abacist.solver.wording.numerals import numeral_phrase_at
from abacist.solver.wording.vocabulary import WORD, Senses, phrases_at

MAX_PHRASES = 300

# Where a phrase may start. The unnamed alternatives are LaTeX and subscripts, whose letters are no words.
_NEXT = re.compile(
    rf"(?P<within>∈|\\in(?![A-Za-z]))"
    rf"|(?P<word>{WORD.pattern}|(?<![A-Za-z\d.^])\d+(?= ?[*x\\A-Za-z阶次分])|\\frac(?=\{{d\}}))"
    r"|\\(?:begin|end)\{\w+\*?\}(?:\{[lcr| ]+\})?|\\[A-Za-z]+|\\.|_\{?\s*[A-Za-z]+"
    r"|(?P<pause>[:?]|(?<!\.)\.(?![\d.])|(?<![A-Za-z\d)}!])!(?!=)|(?<=[A-Za-z]{3})!(?!=))"
)
_HAS_WORDS = re.compile(r"(?<![A-Za-z])(?!(?:sqrt|sin|cos|tan|ln|log)\()[A-Za-z]{2}|[\u4e00-\u9fff∈:?!]|\.(?!\d)")
_LEADING = re.compile(r"(?:[\s,;$`\"“]|\\[()\[\],; ]|\\q?quad)*")
_TRAILING_BACKWARDS = re.compile(r"(?:[\s,;$`]|[()\[\],; ]\\(?!\\)|dauqq?\\)*")
_GLUE = frozenset(["a", "an", "the", "of", "and", "or", "by", "for", "use"])
_UNFINISHED = _GLUE | {"to", "in", "with", "as", "is", "are", "be", "has", "is a", "has a", "not"}
_SUM_OF_TERMS = r"(?<=[\w)}|])\s*[-+]"
_METHOD_ROLES = {"technique", "technique_word"}
_NEVER_ALONE = _METHOD_ROLES | {"remark", "remark_word"}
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
    start, end = _LEADING.match(source.text), _TRAILING_BACKWARDS.match(source.text[::-1])
    assert start and end
    return source[start.end() : max(start.end(), len(source.text) - end.end())]


@dataclass
class _Splitter:
    source: Source
    declared: frozenset[str]
    phrases: list[Phrase] = field(default_factory=list)
    start: int = 0  # of the maths that is being passed over

    def run(self) -> list[Phrase]:
        at = 0 if _HAS_WORDS.search(self.source.text) else len(self.source.text)
        while found := _NEXT.search(self.source.text, at):
            at = found.end()
            if found.lastgroup == "word":
                at = self._word(found) or at
            elif found.lastgroup:
                self._add({"slot": "in"} if found["within"] else {"pause": found[0]}, *found.span())
        self._add({"end": ""}, len(self.source.text), len(self.source.text))
        return self._joined()

    def _add(self, senses: Senses, start: int, end: int) -> int:
        if len(self.phrases) > MAX_PHRASES:
            raise self.source.error(f"The problem has more than {MAX_PHRASES} words", start)
        if "pause" not in senses:
            self._open_aside(start)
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

    def _open_aside(self, start: int) -> None:
        """Brackets around words, as in "(if it exists)", become commas."""
        before = self.source.text[self.start : start].rstrip()
        opening = self.start + len(before) - 1
        if re.search(r"(?<!\\)[(\[]$", before[-2:]) and (close := closing(self.source.text, opening)):
            self.source = self.source.without(opening, opening + 1, ",").without(close, close + 1, ",")

    def _word(self, found: re.Match[str]) -> int | None:
        text, at = self.source.text, found.start()
        if numeral := numeral_phrase_at(text, at):
            return self._add(numeral[1], at, numeral[0])
        if found[0] in ("a", "A") and self._is_article(found):
            return self._add({"article": ""}, *found.span())
        known = phrases_at(text, at)
        if (end := self._remark_end(known)) and not self._is_maths(at, end, {}):
            return self._add({"courtesy": "remark"}, at, end)
        for end, senses in known:
            if senses.keys() - _NEVER_ALONE and not self._is_maths(at, end, senses):
                senses = {role: meaning for role, meaning in senses.items() if role not in _NEVER_ALONE}
                return self._method(self._add(senses, at, end)) if "method" in senses else self._add(senses, at, end)
        return None

    def _remark_end(self, known: list[tuple[int, Senses]]) -> int | None:
        """If the longest phrase here opens a remark. That runs to a comma, or past it to a word such as "say"."""
        if not known or "remark" not in known[0][1]:
            return None
        text, (at, opening) = self.source.text, known[0]
        end = None if opening["remark"] == "condition" else at
        while words := [each for each in phrases_at(text, at) if "remark_word" in each[1]]:
            word, reports = text[at : words[0][0]], words[0][1]["remark_word"] == "report"
            if word.startswith(",") and not reports:
                break
            at = words[0][0]
            end = end if word.strip().lower() in _UNFINISHED else at
        return end

    def _is_article(self, found: re.Match[str]) -> bool:
        """Whether an "a" stands between a word and a noun."""
        text, after = self.source.text, found.end() + 1
        if text[self.start : found.start()].strip() or text[found.end() : after] != " ":
            return False
        following = [*filter(None, [numeral_phrase_at(text, after)]), *phrases_at(text, after)]
        return bool(following and following[0][1].keys() & {*_NOUNS, "degree"})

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
            word = text[at : found[0][0]].strip(" -,").lower()
            at, senses = found[0]
            if (len(word) == 1 or names.is_known(word)) and not re.match(r" [A-Za-z]{3}", text[at : at + 4]):
                break
            meaning, is_named = meaning or senses.get("technique", ""), is_named or "technique" in senses
            end = at if is_named and word not in _GLUE else end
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
                _add_symbol(last, phrase, following)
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


def _add_symbol(last: Phrase, word: Phrase, following: Phrase) -> None:
    """In "x^2 - 1 divided by x + 1" each sum is one quantity. With a sum on just one side, that is unclear."""
    sign = word.senses["symbol"]
    if sign in "*÷" and "maths" in following:
        sums = [_is_typed_sum(side.source) for side in (last, following)]
        is_clear = all(sums) or word.source.text.startswith("is ")
        if any(sums) and (not is_clear or re.search("[=<>]", last.source.text + following.source.text)):
            raise word.source.error("Use brackets to show what this multiplies or divides", 0)
        if is_clear:
            last.source, following.source = "(" + last.source + ")", "(" + following.source + ")"
    last.source += sign + " " * sign[-1].isdigit() if sign[0] in "^%!" else f" {sign} "


def _is_typed_sum(maths: Source) -> bool:
    """With a sign, not with "plus" or "minus", after which the usual order holds."""
    *terms, _ = pieces(maths.text, (0, len(maths.text)), _SUM_OF_TERMS)
    return any(re.match(r"\s*[-+−＋－]", maths.typed[maths.origins[end] :][:9]) for _, end in terms)
