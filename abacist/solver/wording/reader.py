"""Understanding an instruction one phrase at a time. Each adds to the `Instruction`, or is refused."""

import re
from dataclasses import dataclass

from abacist.errors import InputError
from abacist.solver.notation import names
from abacist.solver.notation.layouts import ARROW, SIDE, pieces
from abacist.solver.notation.names import NAME
from abacist.solver.notation.source import Source
from abacist.solver.wording.instruction import Detail, Formula, Instruction, Operator, misplaced, names_in
from abacist.solver.wording.labels import call_in_words, without_labels, without_markup
from abacist.solver.wording.phrases import Phrase, split_phrases, trimmed

_NAME = rf"(?:{NAME}(?:_?\d+|_\{{\w+\}}|_[A-Za-z]+)?)"
_MARKS = r"(?:\$|\\[()])*"
_NAMES = rf"{_NAME}(?:{_MARKS}\s*(?:,\s*and|,|and)\s*{_MARKS}{_NAME})*"
_ONLY_NAMES = re.compile(rf"[(\[]?(?:{_NAMES}|(?P<word>[A-Za-z]{{3,}}))[)\]]?")
_NAMES_FIRST = re.compile(rf"({_NAMES}){_MARKS}(?:\s*[,;\n]|\s+(?=[\w(\[{{$\\|√]|-\S))")
_WHAT_IS_IT = re.compile(rf"=[^,;\n]*[\w)](\s+)({_NAME})\s*=$")
_INTERVAL = re.compile(r"[\[(](?!\[)[^,=<>]+,[^,=<>]+[\])](?=\s*$|[\s$]*[,;\n])")
_NUMBER_SETS = {"R": "real", "C": "complex", "Q": "rational", "Z": "integer"}
_APPROACH = re.compile(rf"({NAME})\s*{ARROW}\s*")
_POINT_FIRST = re.compile(rf"([-+]?[\w.\\∞]+(?:/\w+)?(?:{SIDE}(?=[\s(,]))?)(?:{_MARKS}[\s,]+|(?=\())")
_NAMES_A_RESULT = re.compile(r"d[a-z]/d[a-z]|\\frac\{d[a-z]\}\{d[a-z]\}|[A-Za-z](?:'+|\^[({]?-1[)}]?)(?:\([a-z]\))?")
_PASSED_OVER = ("courtesy", "article")
_DESCRIBING = (*_PASSED_OVER, "adjective", "noun")
# The roles that may follow each preposition.
_IN_PLACE_OF_MATHS = {
    "of": ("goal", "operator", "qualifier", "ordinal", "derive"),
    "的": ("goal", "operator", "qualifier", "ordinal", "task"),
    "to": ("task", "ask", "write", "question", "operator", "form", "goal"),
    "as": ("form", "goal", "task", "detail"),
    "in": ("form", "goal"),
    "terms": ("form",),
    "for": ("task",),
    "method": ("technique", "form"),
}


def read_instruction(source: Source, declared: frozenset[str] = frozenset()) -> Instruction:
    source, notes = without_labels(without_markup(source))
    return _Reader(split_phrases(call_in_words(source), declared), Instruction(notes=notes)).run()


@dataclass
class _Reader:
    """Has one method for each role in the vocabulary."""

    phrases: list[Phrase]
    result: Instruction
    at: int = 0
    last: str = ""  # the role of the last phrase that said something
    last_meaning: str = ""
    slot: Phrase | None = None  # waiting for its maths
    is_nested: bool = False  # inside "the … of", or the object of "differentiate"
    is_apposition: bool = False  # the last maths named the result, as in "the derivative dy/dx of"
    remark: Phrase | None = None
    needs_form: Phrase | None = None
    glued: str = ""  # a detail whose maths may run on into the problem, as in "from 0 to 1 x^2"

    def run(self) -> Instruction:
        self._refuse_unknown_words()
        for self.at, phrase in enumerate(self.phrases):  # noqa: B020
            role = self._role(phrase)
            meaning = phrase.senses.get(role, "")
            if not (read := getattr(self, f"_{role}", None)):
                raise misplaced(phrase.source)
            if self.slot and role not in (*_DESCRIBING, "maths", "pause", "degree"):
                self._close_slot(role)
            read(phrase, meaning)
            self.result.roles.add(role)
            if role not in (*_PASSED_OVER, "adjective", "qualifier") and not self._is_before_of(meaning):
                self.last, self.last_meaning = role, phrase.senses.get(role, "")
        return self.result

    def _is_before_of(self, meaning: str) -> bool:
        """The commas of "the solutions, if any, of" are no pause."""
        rest = (each for each in self.phrases[self.at + 1 :] if each.senses.keys().isdisjoint(("pause", "courtesy")))
        return meaning == "," and next(rest).senses.get("slot") == "of"

    def _refuse_unknown_words(self) -> None:
        """Naming the first is more help than any complaint about the grammar around it."""
        maths = [phrase.source for phrase in self.phrases if "maths" in phrase]
        for source in maths:
            if word := re.search(r"[\u4e00-\u9fff]+", source.text):
                raise source.error(f"I can't read the word {word[0]!r}", word.start())
            word = re.match(r"[A-Za-z]{2,}(?=$|\s+[A-Za-z]{3})|(?<![A-Za-z])[A-Za-z]+'(?:s|t|ll|re|ve)\b", source.text)
            if word and names.is_one_word(word[0]) and sum(each.text.count(word[0]) for each in maths) == 1:
                raise source.error(f"I can't read the word {word[0]!r}", 0)

    def _following(self, *passing: str) -> Phrase:
        rest = (self.phrases[index] for index in range(self.at + 1, len(self.phrases)))
        return next((each for each in rest if each.senses.keys().isdisjoint(passing)), self.phrases[-1])

    def _role(self, phrase: Phrase) -> str:
        """Settle which role a phrase with several has here."""
        if phrase.source.text in ("是", "为") and self._following().senses.keys() & {"pause", "end"}:
            return "ask"
        roles = list(phrase.senses)
        if len(roles) == 1 and roles != ["task"]:
            return roles[0]
        if (
            self.last in ("slot", "method")
            and self.last_meaning in ("in", "as", "to", "using", "given", "terms")
            and "form" in phrase
        ):
            return "form"
        following = self._following("courtesy")
        if following.senses.keys() & {"noun", "adjective", "qualifier", "goal", "operator", "degree"}:
            head = next(
                each
                for each in self.phrases[self.at + 1 :]
                if each.senses.keys() - {"adjective", "qualifier", "degree"}
            )
            is_goal = bool(head.senses.keys() & {"goal", "operator"}) or head.source.text == "解"
            for role in ("qualifier", "adjective") if is_goal else ("adjective",):
                if role in phrase:
                    return role
        if phrase.source.text == "解" and (self.last_meaning == "的" or "qualifier" in self.phrases[self.at - 1]):
            phrase.senses = {"goal": "solve"}
            return "goal"
        return next((role for role in roles if role != "symbol"), "refused")

    def _detail(self, phrase: Phrase, name: str, maths: Source | None = None, number: int = 0) -> None:
        if name in self.result.details and (maths or number):
            raise misplaced(phrase.source)
        self.result.details[name] = Detail(phrase.source, maths, number)

    def _close_slot(self, role: str) -> None:
        """Words have come where maths might have."""
        assert self.slot
        meaning = self.slot.senses.get("slot") or "method"
        is_described = self.last == "noun" and meaning in ("of", "的", "for", "given", "in", "variable")
        if role not in _IN_PLACE_OF_MATHS.get(meaning, ()) and not is_described:
            raise misplaced(self.slot.source)
        self.slot = None

    def _courtesy(self, phrase: Phrase, meaning: str) -> None:
        self.remark = phrase if meaning == "remark" else self.remark

    def _article(self, phrase: Phrase, meaning: str) -> None:
        self.result.roles.add(meaning)

    def _omitted(self, phrase: Phrase, note: str) -> None:
        self.result.notes.append(note)

    def _pause(self, phrase: Phrase, mark: str) -> None:
        before, after = self.phrases[self.at - 1], self.phrases[self.at + 1]
        is_between_numbers = before.senses == after.senses == {"maths": ""} and before.source.text[-1].isdigit()
        if mark == ":" and is_between_numbers and not self.result.formulas[-1].is_given:
            raise phrase.source.error("Write a ratio with /", 0)
        if self.slot and self.last == "noun":
            self.slot = None
        self.is_nested = False

    def _end(self, phrase: Phrase, meaning: str) -> None:
        result = self.result
        if self.remark and not (result.tasks or result.operators or result.unknowns or "ask" in result.roles):
            raise misplaced(self.remark.source)
        if self.needs_form and not (
            result.tasks - {"value"} or result.operators or result.roles & {"places", "figures"}
        ):
            raise misplaced(self.needs_form.source)
        if result.formulas:
            return
        maths = result.details[self.glued].maths if self.glued else None
        if not maths or not (point := _POINT_FIRST.match(maths.text)):
            raise InputError("There is no problem here to solve.")
        result.details[self.glued] = result.details[self.glued]._replace(maths=maths[: point.end(1)])
        result.formulas.append(Formula(trimmed(maths[point.end() :]), False))

    def _link(self, phrase: Phrase, meaning: str) -> None:
        following = self._following(*_PASSED_OVER, "pause")
        if "end" in following and "courtesy" not in self.phrases[self.at + 1]:
            raise misplaced(phrase.source)
        if meaning == "or" and "maths" in following:
            raise misplaced(phrase.source)
        if not self.last:
            self.result.roles.add("continues")
        self.is_nested = False

    def _ask(self, phrase: Phrase, meaning: str) -> None:
        wanted = self._following(*_PASSED_OVER, "adjective", "degree")
        # "Find the polynomial" asks for something new. In Chinese, what is asked for comes last.
        is_new = wanted.senses.get("noun", "matrix") != "matrix" and not wanted.senses.keys() & {"goal", "qualifier"}
        if is_new and phrase.source.text.isascii():
            raise misplaced(wanted.source)
        if "operator" in wanted:
            self.result.tasks.add("value")
        self.is_nested = False

    def _write(self, phrase: Phrase, meaning: str) -> None:
        self.needs_form, self.is_nested = phrase, False

    def _task(self, phrase: Phrase, meaning: str) -> None:
        self.result.tasks.add(meaning)
        self.is_nested = False

    def _question(self, phrase: Phrase, meaning: str) -> None:
        if self.last != "maths" or not self.result.unknowns:  # not the "is" of "for what value of x is 2x = 4"
            self._detail(phrase, "question")

    def _goal(self, phrase: Phrase, meaning: str) -> None:
        if self.is_nested:
            raise misplaced(phrase.source)  # such as "the sum of the roots"
        self.result.tasks.add(meaning)
        self.is_nested = meaning != "value" and self._following().senses.get("slot") in ("of", "的")

    def _operator(self, phrase: Phrase, name: str, variable: str = "") -> None:
        operators, order = self.result.operators, 1
        if name == "derivative" and self.last in ("ordinal", "degree"):
            order = self.result.details.pop("degree").number
        operator = Operator(name, order, variable)
        if self.is_nested and (not operators or not phrase.source.text.isascii()):
            raise misplaced(phrase.source)
        if self.is_nested or not operators:
            operators.append(operator)
        elif operators[-1] != operator or self.last == "link" or self.result.formulas:
            raise misplaced(phrase.source)
        self.is_nested = True

    def _derive(self, phrase: Phrase, variable: str) -> None:
        self._operator(phrase, "derivative", variable)

    def _noun(self, phrase: Phrase, meaning: str) -> None:
        if self.last_meaning == "的" and self.result.formulas:
            raise misplaced(phrase.source)
        self.result.nouns[meaning] = phrase.source
        if self.last == "degree" and self._following().senses.get("slot") != "of":
            self.result.details.pop("degree")  # as in "second-order equation"

    def _adjective(self, phrase: Phrase, meaning: str) -> None:
        head = self._following("article", "degree")
        if not head.senses.keys() & {"noun", "adjective"} and head.senses.get("goal") != "determinant":
            raise misplaced(phrase.source)

    def _qualifier(self, phrase: Phrase, meaning: str) -> None:
        following = self._following()
        if not following.senses.keys() & {"goal", "operator", "qualifier"} and following.source.text != "解":
            raise misplaced(phrase.source)
        self._detail(phrase, meaning)

    def _degree(self, phrase: Phrase, number: str) -> None:
        self._detail(phrase, "degree", number=int(number))

    def _ordinal(self, phrase: Phrase, number: str) -> None:
        if not self._following("qualifier").senses.keys() & {"goal", "operator"}:
            raise misplaced(phrase.source)
        self._degree(phrase, number)

    def _places(self, phrase: Phrase, number: str) -> None:
        self._detail(phrase, "places", number=int(number))

    def _figures(self, phrase: Phrase, number: str) -> None:
        self._detail(phrase, "figures", number=int(number))

    def _term_count(self, phrase: Phrase, number: str) -> None:
        self._detail(phrase, "term_count", number=int(number))

    def _form(self, phrase: Phrase, meaning: str) -> None:
        if self.last not in ("slot", "method", "ask", "write") and phrase.source.text.isascii():
            raise misplaced(phrase.source)
        if self.last == "ask" and meaning == "factor" and "form" not in phrase.source.text:
            self._detail(phrase, "factors")  # those of a number are all its divisors, so it must be a polynomial
        self.needs_form = None
        self.result.tasks |= {meaning} - {"", "intervals"}
        self.result.roles.add(meaning)

    def _technique(self, phrase: Phrase, meaning: str) -> None:
        if meaning == "implicit":
            self._detail(phrase, meaning)
        else:
            self.result.tasks |= {meaning} - {""}
            self.result.technique = phrase.source.text.strip().lower()

    def _named_method(self, phrase: Phrase, meaning: str) -> None:
        self._technique(phrase, meaning)

    def _property(self, phrase: Phrase, meaning: str) -> None:
        formulas = self.result.formulas
        if self.last != "maths" or self.last_meaning or not re.fullmatch(_NAMES, formulas[-1].source.text):
            raise misplaced(phrase.source)
        letters = formulas.pop().source
        if meaning[0] in "<>":
            formulas.append(Formula(letters[:0] + ", ".join(f"{x} {meaning}" for x in names_in(letters.text)), True))
        elif meaning == "integer":
            self._detail(phrase, meaning)
            self._detail(phrase, "ranges", letters)
        else:
            self._detail(phrase, meaning)

    def _method(self, phrase: Phrase, meaning: str) -> None:
        self.slot = phrase

    def _slot(self, phrase: Phrase, meaning: str) -> None:
        is_answer = self.last == "goal" and self.last_meaning in ("solve", "value", "roots")
        if (is_answer and meaning in ("to", "for")) or (
            self.last == "technique" and meaning == "to" and self._is_applied()
        ):
            phrase.senses = {"slot": (meaning := "of")}
        if meaning == "terms":
            self.needs_form = None
            self.result.roles.add(meaning)
        if meaning == "of":
            is_sort = self.last == "noun" and self._following("article").senses.keys() & {"noun", "adjective"}
            is_aside = self.last == "maths" and (self.last_meaning or self.is_apposition)
            follows_detail = is_aside or self.last in ("degree", "derive", "term_count")
            if self.last not in ("goal", "operator", "form", "technique") and not is_sort and not follows_detail:
                raise misplaced(phrase.source)
        self.slot = phrase

    def _is_applied(self) -> bool:
        """Whether the "to" after a method leads to the maths, and not to a verb."""
        return "maths" in self._following(*_DESCRIBING, "pause")

    def _maths(self, phrase: Phrase, meaning: str) -> None:
        slot, self.slot = self.slot, None
        purpose = (slot.senses.get("slot") or slot.senses["method"]) if slot else ""
        before = next(
            (each for each in self.phrases[: self.at][::-1] if each.senses.keys().isdisjoint(_DESCRIBING)), None
        )
        if before and "maths" in before and self.phrases[self.at - 1].source.text.isascii():
            raise misplaced(self.phrases[self.at - 1].source)  # a word in the middle of a formula
        is_detail = self._place(slot or phrase, purpose, phrase.source)
        self.is_apposition = bool(_NAMES_A_RESULT.fullmatch(phrase.source.text))
        phrase.senses["maths"] = "detail" if is_detail else ""  # which tells what may follow
        self.is_nested &= is_detail

    def _place(self, slot: Phrase, purpose: str, maths: Source) -> bool:
        """Put a stretch of maths where it belongs, and say whether that is anywhere but among the formulas."""
        text, following = maths.text, self._following()
        if approach := _APPROACH.match(text):
            self._detail(slot, "variable", maths[: approach.end(1)])
            purpose, maths = "approach", maths[approach.end() :]
        elif following.senses.get("slot") == "to" and re.match(rf"{NAME}\s*=", text) and self.result.operators:
            purpose = "from"
        elif following.senses.get("slot") == "from" and purpose == "for" and re.fullmatch(NAME, text):
            purpose = "variable"
        elif following.senses.get("slot") == "in" and self._names_a_range(maths):
            return True
        elif purpose == "in" and text in _NUMBER_SETS:
            self._detail(slot, _NUMBER_SETS[text])
            return True
        elif purpose == "in" and self.phrases[self.at + 1].source.text == "处":
            purpose = "at"
        elif purpose == "in" and (interval := _INTERVAL.match(text)):
            self._detail(slot, "in", maths[: interval.end()])
            return self._rest(maths[interval.end() :])
        elif purpose == "variable" and slot.source.text == "对" and not _ONLY_NAMES.fullmatch(text):
            purpose = ""
        first, *rest = pieces(maths.text, (0, len(maths.text)), "[,;\n]")
        if rest and (purpose == "variable" or (purpose == "at" and "=" not in text[: first[1]])):
            self._detail(slot, purpose, trimmed(maths[: first[1]]))
            return self._rest(maths[first[1] :])
        if purpose in ("approach", "from", "between", "to", "by", "variable", "terms") or (
            purpose == "at" and "=" not in text
        ):
            self._detail(slot, purpose, maths)
            self.glued = purpose if purpose in ("approach", "to") else self.glued
            return True
        if purpose in ("as", "in") and ("substitute" in self.result.tasks or "technique" in self.phrases[self.at - 2]):
            purpose = ""
        if purpose in ("as", "的") or (purpose == "in" and "=" not in text and "<" not in text):
            raise misplaced(slot.source)
        return self._formula(purpose, maths)

    def _rest(self, maths: Source) -> bool:
        return self._formula("", rest) if (rest := trimmed(maths)).text else True

    def _names_a_range(self, maths: Source) -> bool:
        """Take the x of "x in [0, 1]"."""
        after = self.phrases[self.at + 2].source.text if self.at + 2 < len(self.phrases) else ""
        name = re.search(rf"(?:^|[,;\n]\s*{_MARKS})({_NAME})$", maths.text[-40:])
        if not name or not (_INTERVAL.match(after) or after in _NUMBER_SETS):
            return False
        start = len(maths.text) - len(name[1])
        self._detail(self.phrases[self.at], "ranges", maths[start:])
        self._rest(maths[: len(maths.text) - len(name[0])])
        return True

    def _formula(self, purpose: str, maths: Source) -> bool:
        result = self.result
        if maths.text.rstrip().endswith("=") and not maths.text.rstrip().endswith(("<=", ">=", "!=", "==")):
            if not self._following("courtesy").senses.keys() & {"pause", "end"}:
                raise maths.error("Something is missing at the end", len(maths.text))
            if wanted := _WHAT_IS_IT.search(maths.text, max(0, len(maths.text) - 200)):
                maths = maths.without(*wanted.span(1), ",")
            maths = maths[: maths.text.rindex("=")]
            result.roles.add("ask")
        is_wanted = purpose in ("for", "make") or (
            self.last in ("ask", "task", "slot", "write", "goal")
            and purpose in ("", "of")
            and result.tasks <= {"solve", "value"}
        )
        has_other = result.formulas or any("maths" in each for each in self.phrases[self.at + 1 :])
        if is_wanted and not result.operators:
            only = _ONLY_NAMES.fullmatch(maths.text)
            if only and has_other and (not only["word"] or names.is_one_word(only["word"])):
                return self._unknowns(maths)
            is_first = not result.formulas and (purpose == "for" and "solve" in result.tasks)
            if is_first and (first := _NAMES_FIRST.match(maths.text)):
                self._unknowns(maths[: first.end(1)])
                maths, purpose = maths[first.end() :], ""
        result.formulas.append(Formula(maths, purpose not in ("", "of")))
        return False

    def _unknowns(self, maths: Source) -> bool:
        if self.result.unknowns:
            raise misplaced(maths)
        self.result.unknowns = names_in(maths.text)
        return True
