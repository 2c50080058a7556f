"""Text to tokens. Whatever depends on spacing or spelling is settled here, so that the grammar needs neither."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from abacist.solver.notation import layouts, names
from abacist.solver.notation.names import LETTER, NAME
from abacist.solver.notation.source import Source

MAX_DIGITS = 1000
ENDS_A_VALUE = frozenset(
    "NUMBER FRACTION NAME CONSTANT RATE DIFFERENTIAL _CLOSE _BAR_CLOSE PRIMES DEGREES PERCENT BANG".split()  # noqa: SIM905
)

_LATEX = {
    "SKIP": "q?quad",
    "TIMES": "cdot|times|ast",
    "OVER": "div",
    "BINOM": "[dt]?binom",
    "FRAC": "[dtc]?frac",
    "_BAR": "[lr]?vert|mid",
    "_AND": "land|wedge",
    "_OR": "lor|vee",
}
_LATEX_RELATIONS = {"le": "<=", "leq": "<=", "leqslant": "<=", "ge": ">=", "geq": ">=", "geqslant": ">="}
_RELATIONS = _LATEX_RELATIONS | {
    "lt": "<",
    "gt": ">",
    "ne": "!=",
    "neq": "!=",
    "==": "=",
    "=<": "<=",
    "=>": ">=",
    "<>": "!=",
}
_ORDER = r"(?:\^[({]?(\d+)[)}]?)?"
_D = r"(?:d|\\partial)"
_LEIBNIZ = [
    re.compile(rf"{_D}{_ORDER}\s*({NAME})?\s*/\s*{_D}({NAME}){_ORDER}"),
    re.compile(rf"\\[dt]?frac\s*\{{\s*{_D}{_ORDER}\s*({NAME})?\s*\}}\s*\{{\s*{_D}\s*({NAME}){_ORDER}\s*\}}"),
]
_IN_THOUSANDS = r"[1-9]\d{0,2}(?:(?:,|\{,\})\d{3})+(?!\d)(?:\.\d+)?"
_PATTERNS = {
    "SKIP": r"[^\S\n]+|\\[,;:! ()\[\]]|(?<!&)&(?!&)|[$~`]|\\(?:begin|end)\{[a-z*]+\}(?:\{[lcr]+\})?",
    "_AND": r"[;\n]|\\\\|&&|∧",
    "_OR": "∨",
    "MIXED": r"(\d+)(?: +(\d+)/(\d+)(?![\d.^])|\s*\\[dt]?frac\{(\d+)\}\{(\d+)\})",
    "NUMBER": rf"(?:{_IN_THOUSANDS}|\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+(?![\d.]*[a-z(]))?",
    "PERCENT": r"\\?%",
    "DEGREES": r"°|\^(?:\{\\circ\}|\\circ)",
    "ORDER": r"\^[({]\((\d{1,3})\)[)}]",
    "SHORT_FRAC": r"\\[dt]?frac\s*(\d)\s*(\d)",
    "INDEXED_ROOT": r"\\sqrt\s*\[\s*(\d+|[a-z])\s*\]",
    "COMMAND": r"\\[A-Za-z]+",
    "LETTERS": f"[{LETTER}]+|[√∛∜∞∫]",
    "ARROW": "->",
    "REL": "<=|>=|==|!=|=<|=>|<>|[<>=]",
    "_POW": r"\^|\*\*",
    "SIGN": "[-+]",
    "TIMES": r"\*",
    "OVER": "[/÷]",
    "BANG": "!(?!!)",
    "_OPEN": r"[(\[{]|\\\{",
    "_CLOSE": r"[)\]}]|\\\}",
    "_BAR": r"\||\\\|",
    "_COMMA": ",",
    "_SUB": "_",
    "PRIMES": r"'+|\"|\^\{?\\prime\}?",
}
_COMPILED = {kind: re.compile(pattern, re.ASCII) for kind, pattern in _PATTERNS.items()}
_ANY = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()), re.ASCII)
_SUBSCRIPT = re.compile(r"_(?:\{\s*(\w+)\s*\}|(\d+|[A-Za-z]+))|(\d+)(?![\d.])", re.ASCII)
_LOG_BASE = re.compile(r"\d+(?=\s*[(|]| +[A-Za-z\d])", re.ASCII)
_UNSUPPORTED = {
    "±": "Write the two signs as two equations joined by 'or'",
    "!": "Double factorials are not supported",
    ":": "Write a ratio with /",
}
_TWO_ARGUMENTS = ("log", "root", "binomial")
_DIFFERENTIAL = re.compile(rf"\s*({NAME})(?![{LETTER}])")
_MATRIX_FUNCTION = re.compile(rf"\\?({'|'.join(names.MATRIX_FUNCTIONS)})(?=\s*\(?\s*(?:[\[{{A-Z]|\\begin)|\(\d+[A-Z])")
_BINOMIAL_CALL = re.compile(r"C(?=\(\d+, ?\d+\))")


@dataclass(slots=True)
class Token:
    kind: str
    text: str
    start: int
    end: int


class Run(NamedTuple):
    """Letters that were typed together, and the stretch of tokens that they became."""

    text: str
    start: int
    stop: int


@dataclass
class Tokenizer:
    source: Source
    declared: frozenset[str] = frozenset()  # unknowns that the caller named, which are never split into letters
    notes: list[str] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    at: int = 0
    _depth: int = 0

    def run(self) -> list[Token]:
        text = self.source.text
        marks = set(re.findall(r"d([xyt])\b", text))
        self._has_differentials = bool(re.search(r"∫|\b[iI]nt", text)) or ("x" in marks and len(marks) > 1)
        # Beside sin t or dt, "cost" is cos t.
        self._has_trig = bool(re.search(r"(?:sin|tan|sec) ?t\b|dt\b", text))
        self._scan()
        return self.tokens

    def _scan(self) -> None:
        while self.at < len(self.source.text):
            if not self._leibniz() and not self._layout():
                self._next()

    def _add(self, kind: str, text: str, end: int) -> None:
        self.tokens.append(Token(kind, text, self.at, end))
        self.at = end

    def _layout(self) -> bool:
        """A matrix, or the head of a limit or a sum, becomes one token and a bracket of arguments."""
        if self.source.text[self.at] not in "\\[{ΣlLsSMCdtr":
            return False
        if function := _MATRIX_FUNCTION.match(self.source.text, self.at):
            self._add("FUNC", names.MATRIX_FUNCTIONS[function[1]], function.end())
            return True
        if _BINOMIAL_CALL.match(self.source.text, self.at):
            self._add("FUNC", "binomial", self.at + 1)
            return True
        if not (layout := layouts.layout_at(self.source, self.at)):
            return False
        if self._depth > 1:
            raise self.source.error("Matrices, limits and sums are nested too deeply here", self.at)
        self._add(layout.kind, layout.text, self.at)
        whole, self._depth = self.source, self._depth + 1
        for index, (start, end) in enumerate(layout.arguments):
            self._add("_COMMA" if index else "_OPEN", "," if index else "(", start)
            self.source = whole[:end]
            self._scan()
        self.source, self._depth = whole, self._depth - 1
        if layout.arguments:
            self._add("_CLOSE", ")", layout.end)
        self.at = layout.end
        return True

    def _leibniz(self) -> bool:
        if self.source.text[self.at] not in "d\\":
            return False
        for pattern in _LEIBNIZ:
            if match := pattern.match(self.source.text, self.at):
                order, function, variable, order_below = (part and part.lstrip("\\") for part in match.groups())
                if (order or "1") != (order_below or "1"):
                    raise self.source.error("The orders above and below the line differ", self.at)
                kind = "RATE" if function else "DERIVE"
                self._add(kind, f"{function or ''} {variable} {order or 1}", match.end())
                return True
        return False

    def _next(self) -> None:
        found = _ANY.match(self.source.text, self.at)
        if not found or not found.lastgroup:
            char = self.source.text[self.at]
            raise self.source.error(_UNSUPPORTED.get(char, f"I can't read {char!r} here"), self.at)
        kind, text, end = found.lastgroup, found[0], found.end()
        match kind:
            case "SKIP":
                self.at = end
            case "MIXED":
                self._mixed(*self._groups(kind))
            case "NUMBER":
                self._number(text, end)
            case "SHORT_FRAC":
                self._add("FRACTION", "0 {} {}".format(*self._groups(kind)), end)
            case "INDEXED_ROOT":
                self._add("ROOT", self._groups(kind)[0], end)
            case "ORDER" if self.tokens and self.tokens[-1].kind == "NAME":
                self._add("PRIMES", "'" * int(self._groups(kind)[0]), end)
            case "ORDER":
                self._add("_POW", "^", self.at + 1)
            case "COMMAND":
                self._command(text[1:], end)
            case "LETTERS":
                start, at = len(self.tokens), self.at
                self._letters(text)
                self.runs.append(Run(self.source.text[at : min(end, self.at)], start, len(self.tokens)))
            case _:
                self._add(kind, _RELATIONS.get(text, text), end)

    def _groups(self, kind: str) -> list[str]:
        match = _COMPILED[kind].match(self.source.text, self.at)
        assert match
        self._end = match.end()
        return [group for group in match.groups() if group]

    def _mixed(self, whole: str, top: str, bottom: str) -> None:
        last = self.tokens[-1] if self.tokens else Token("", "", 0, 0)
        is_tight = last.kind == "OVER" and last.text == "/" and last.end == self.at
        is_loose = last.kind not in ("_POW", "_SUB", "FUNC") and not is_tight
        if is_loose and len(whole + top + bottom) < 30 and int(top) < int(bottom):
            self.notes.append(f"{whole} {top}/{bottom} is read as a mixed number.")
            self._add("FRACTION", f"{whole} {top} {bottom}", self._end)
        else:
            self._number(whole, self.at + len(whole))

    def _number(self, text: str, end: int) -> None:
        digits, _, exponent = text.lower().partition("e")
        if len(text) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
            raise self.source.error(f"A number has more than {MAX_DIGITS:,} digits", self.at)
        if exponent:
            self.notes.append(f"{text} is read as {digits}·10^{exponent}.")
        if re.search(r"\d,", text) and ",0" not in text and self._in_two_arguments():
            text = text.partition(",")[0]
            end = self.at + len(text)
        self._add("NUMBER", re.sub("[,{}]", "", text), end)

    def _in_two_arguments(self) -> bool:
        """Whether a comma here could be the one of log(x, 100)."""
        depth = 0
        for last, token in zip(self.tokens[-2:-60:-1], self.tokens[:-59:-1], strict=False):
            depth += (token.kind == "_CLOSE") - (token.kind == "_OPEN")
            if depth < 0:
                return last.text in _TWO_ARGUMENTS
        return False

    def _command(self, word: str, end: int) -> None:
        kind = next((kind for kind, pattern in _LATEX.items() if re.fullmatch(pattern, word)), None)
        word = word.removeprefix("var")
        if kind == "SKIP":
            self.at = end
        elif kind or word in _RELATIONS:
            self._add(kind or "REL", "÷" if kind == "OVER" else _RELATIONS.get(word, word), end)
        elif names.is_known(word) or word.lower() in names.GREEK or word in ("int", "choose"):
            self._word(word, end)
        else:
            raise self.source.error(f"I don't know the command \\{word}", self.at)

    def _differential(self, after_d: int) -> bool:
        match = _DIFFERENTIAL.match(self.source.text, after_d)
        if match and self._has_differentials:
            self._add("DIFFERENTIAL", match[1].lstrip("\\"), match.end())
        return bool(match) and self._has_differentials

    def _letters(self, run: str) -> None:
        end = self.at + len(run)
        ending = self._has_differentials and re.search(rf"d{NAME}$", run)
        if ending and ending.start() and not names.is_known(run) and run.lower() not in names.KEYWORDS:
            run = run[: ending.start()]  # the dx of `xdx` is left for the next turn
        elif run[0] == "d" and self._differential(self.at + 1):
            return
        parts = (run,) if run in self.declared else names.split_letters(run, not self._has_trig)
        if len(parts) == 1 < len(run) < 4 and run[-1] == "e" and self.source.text[end : end + 1] == "^":
            parts = tuple(run)  # as in aye^x
        for index, part in enumerate(parts):
            if part == "d" and index and self.at + 2 >= end and self._leibniz():
                return
            self._word(part, self.at + len(part))

    def _word(self, word: str, end: int) -> None:
        lowered = word.lower()
        if word in names.FUNCTION_NAMES:
            self._add("FUNC", names.FUNCTION_NAMES[word], end)
            if word == "log" and (base := _LOG_BASE.match(self.source.text, end)):
                self._add("_SUB", "_", end)
                self._number(base[0], base.end())
        elif word in names.ROOT_NAMES:
            self._add("ROOT", names.ROOT_NAMES[word], end)
        elif word in names.CONSTANT_NAMES:
            self._add("CONSTANT", names.CONSTANT_NAMES[word], end)
        elif lowered in ("int", "∫"):
            self._add("_INTEGRAL", word, end)
        elif lowered in names.KEYWORDS:
            self._add("_" + lowered.upper(), word, end)
        else:
            self._name(word, end)

    def _is_own_number(self, letter: str, end: int) -> bool:
        """Whether the digits after a letter are no index: the 2 of x^n2, or of n2^n."""
        is_base = self.source.text.startswith("^", end) and any(token.text == letter for token in self.tokens)
        return is_base or (bool(self.tokens) and self.tokens[-1].kind in ("_SUB", "_POW"))

    def _name(self, word: str, end: int) -> None:
        index = _SUBSCRIPT.match(self.source.text, end)
        if not index or (index[3] and self._is_own_number(word, index.end())):
            self._add("NAME", word, end)
            return
        name = word + (index[3] or f"_{index[1] or index[2]}")
        if index[3] and name not in self.declared and not re.search(r"[A-Za-z](?<!log)[01](?![\d.])", self.source.text):
            choices = f"{word}^{index[3]}, {index[3]}{word} or {word}_{index[3]}"
            raise self.source.error(f"{name} is ambiguous. Write {choices}", self.at)
        self._add("NAME", name, index.end())
