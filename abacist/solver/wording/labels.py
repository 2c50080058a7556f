"""What surrounds a problem without being words: the number of an exercise, markup, and a call in SymPy's style."""

import re

from abacist.solver.notation.layouts import closing, pieces
from abacist.solver.notation.source import Source

_EQUATION_NUMBER = re.compile(r"(?:^|(?<=[\s,;]))\((\d)\)(?=[\s,;.]|$)")
_LABEL = re.compile(
    r"\s*(?:(?:q|question|problem|exercise|example|ex\.?|#) ?\d{1,3}(?:\.\d{1,3})*[.:)](?!\d)"
    r"|\d{1,3}\. |(?:\d{1,3}|[a-h])\) "
    r"|\((?:\d{1,3}|[a-h])\)(?: (?= *[a-z\d])| ?(?=[\u4e00-\u9fff]))|\d{1,3}[.,](?=[\u4e00-\u9fff])"
    r"|\d{1,2}(?:\.\d{1,3})+\.? (?=solve|find|evaluate|simplify|factor|expand))",
    re.IGNORECASE,
)
_LABEL_OR_FACTOR = re.compile(r"=\s*-?[\d.]+ +([(\[]\d{1,2}[)\]])\s*$")
_CHOICES = re.compile(r"(?:^|\s)\(([aA])\).*\s\([bB]\)", re.DOTALL)
_QUOTED = re.compile(r"""(?<!\S)(?:\*\*([^*\n]+)\*\*|"([^"\n]+)")(?![\w(])|“([^“\n]+)''(?!')""")
_BLANK = re.compile(r"_{2,}|(?:\\_){2,}|\(\s+\)")
_CHINESE_POWER = re.compile(r"的 ?(\d+|[a-z]) ?次(?:方|幂)(?!程|根)")
_CALL = re.compile(r"\s*([A-Za-z]+)\(")

# The words that go before each argument after the first, by the function and the number of them.
_ARGUMENTS = {
    ("solve", 1): ["for"],
    ("diff", 1): ["wrt"],
    ("diff", 2): ["wrt", "of order"],
    ("integrate", 1): ["wrt"],
    ("integrate", 3): ["wrt", "from", "to"],
    ("limit", 2): ["as", "->"],
    ("sum", 3): ["wrt", "from", "to"],
    ("summation", 3): ["wrt", "from", "to"],
}


def without_labels(source: Source) -> tuple[Source, list[str]]:
    """The "3." of an exercise, and the "(1)" and "(2)" beside the equations of a system. Also gives any note."""
    numbered = list(_EQUATION_NUMBER.finditer(source.text))
    if len(numbered) > 1 and [int(number[1]) for number in numbered] == [*range(1, source.text.count("=") + 1)]:
        for number in numbered:
            source = source.without(*number.span(), ";")
    if choices := _CHOICES.search(source.text[:2000]):
        raise source.error("This looks like a list of choices or of parts. Give one problem alone", choices.start(1))
    if doubtful := _LABEL_OR_FACTOR.search(source.text):
        raise source.error("If this is a label, leave it out. For a product, write *", doubtful.start(1))
    if not (label := _LABEL.match(source.text)):
        return source, []
    return source.without(*label.span()), [f"{label[0].strip()} is taken to be a label."] if "(" in label[0] else []


def without_markup(source: Source) -> Source:
    """Bold type and quotation marks go, and a blank to fill in becomes a question mark."""
    source = source.replacing(_QUOTED, lambda match: f" {match[1] or match[2] or match[3]} ")
    return source.replacing(_BLANK, lambda _: "?").replacing(_CHINESE_POWER, lambda match: f"^({match[1]})")


def call_in_words(source: Source) -> Source:
    """`integrate(f, (x, 0, 1))` as "integrate f wrt x from 0 to 1"."""
    text = source.text.rstrip()
    call = _CALL.match(text)
    if not call or closing(text, call.end() - 1) != len(text) - 1:
        return source
    name = call[1].lower()
    first, *rest = pieces(text, (call.end(), len(text) - 1), ",")
    if name != "solve" and len(rest) == 1 and (group := re.compile(r"\s*\((.*)\)\s*").fullmatch(text, *rest[0])):
        rest = list(pieces(text, group.span(1), ","))
    if name == "solve" and len(rest) > 1:
        first, rest = (first[0], rest[-2][1]), rest[-1:]
    if not (words := _ARGUMENTS.get((name, len(rest)))) or (name == "solve" and "=" in text[slice(*rest[0])]):
        return source
    result = source[: call.end() - 1] + " " + source[slice(*first)]
    for word, (start, end) in zip(words, rest, strict=True):
        result += f" {word} " + source[start + text.startswith(" ", start) : end]
    return result
