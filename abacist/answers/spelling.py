"""Respell an answer: simply for a reader, or in one standard way for comparison."""

import re
import unicodedata
from typing import Any

from abacist.answers.brackets import closing_brace, closing_bracket

FUNCTIONS = r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|sqrt|ln|log|exp"

_WRAPPER = re.compile(
    r"\\(?:(?P<text>text(?:bf|it|rm|sf|tt|normal)?|label|mbox|hbox|mathrm|operatorname)"
    r"|math(?:bf|it|sf|tt)|boldsymbol|bm|emph|underline|boxed|fbox|(?:text)?color\{\w+\}) *\{"
)
_UNIT_TEXT = re.compile(rf"(?!(?:[ie]|{FUNCTIONS})$)(?!.*\b(?:or|and|if|to)\b)[^\W\d_][^\d{{}}\\=<>,]*")
_SPACING = r"(?<!\\)\\(?:[,;: ]|q?quad(?![a-z])|hspace\{[^{}]*\})|~"
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+-n")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SYMBOLS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×·⋅∙", r" \cdot ")
    | {"÷": "/", "⁄": "/", "∕": "/", "、": ",", "。": ".", "⟨": "(", "⟩": ")", "º": "°", "˚": "°", "’": "'"}
    | {"≤": r" \le ", "⩽": r" \le ", "≥": r" \ge ", "⩾": r" \ge ", "≠": r" \ne ", "≈": r" \approx "}
    | {"±": r" \pm ", "∓": r" \mp ", "∪": r" \cup ", "∩": r" \cap ", "∈": r" \in ", "∖": r" \setminus "}
    | {"π": r"\pi ", "θ": r"\theta ", "∞": r"\infty ", "√": r"\sqrt ", "∛": r"\sqrt[3] "}
    | {"∅": r"\{\}", "ℝ": r"\mathbb{R}", "\u200b": "", "或": " or ", "和": " and "}
)
_RESPELLINGS: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=\d)(?:,\\!|\\!,) *(?=\d)|(?<=\d)(?:\{,\}|\\,|\\ ) *(?=\d{3}(?!\d))", ""),
        (r"(?<=\d)\{[,.]\}(?=\d)", "."),
        (r"(?<=[\d}]) *\\q?quad *(?=[a-z](?:_\d)? ?=)", ", "),
        (r"\\begin\{(cases|aligned)\}(.*)\\end\{\1\}", lambda lines: lines[2].replace("&", "").replace(r"\\", ",")),
        (_SPACING, " "),
        (r"\\(?:left|right)(?:\.|(?![a-z]))|\\[bB]igg?[lr]?(?![a-z])|\\(?:display|text)style|\\!|\\rm\b|\\bf\b", ""),
        (r"(?<!\\)\\[()\[\]]|`", ""),
        (r"\\\$|^\$(?=[-\d.,]+(?:[^$\\]|\\text)*$)|(?:(?<= and )|(?<=, ))\$(?=[\d.,]+(?: \\text[^$]*)?$)", "¤"),
        (r"\$", ""),
        (r"\\(?:[dtcs]|nice)frac", r"\\frac"),
        (r"\\[dt]binom", r"\\binom"),
        (r"\{([^{}]+)\\choose([^{}]+)\}", r"\\binom{\1}{\2}"),
        (r"\{([^{}]+)\\over(?![a-z])([^{}]+)\}", r"\\frac{\1}{\2}"),
        (r"\\%", "%"),
        (r"\\pounds", "£"),
        (r"\\euro\b", "€"),
        (r"\bRs\.? *(?=\d)", "₹"),
        (r"(?<=\d) +\\Omega$", r" \\text{ohm}"),
        (r"(?<=\d) *\\mu +([a-zA-Z]) *$", r" \\text{micro\1}"),
        (r"\^ *(?:\\circ|\{ *\\circ *\})|\\(?:text)?degree\b", "°"),
        (r"\\times(?![a-z])|(?<=\d) x (?=10\^)", r" \\cdot "),
        (r"\\leq(?:slant)?(?![a-z])|<=", r" \\le "),
        (r"\\geq(?:slant)?(?![a-z])|>=", r" \\ge "),
        (r"\\neq(?![a-z])|\\not *=|(?<= )!=", r" \\ne "),
        (r"\\equiv(?![a-z])|≡", "="),
        (r"\\lt(?![a-z])", "<"),
        (r"\\gt(?![a-z])", ">"),
        (r"\\langle", "("),
        (r"\\rangle", ")"),
        (r"\\lbrace", r"\\{"),
        (r"\\rbrace", r"\\}"),
        (r"\\[lr]?vert|\\mid(?![a-z])", "|"),
        (r"\\(?:lor|vee)(?![a-z])", " or "),
        (r"\\(?:land|wedge)(?![a-z])", " and "),
        (r"\\backslash", r"\\setminus"),
        (r"\\emptyset|\\varnothing", r"\\{\\}"),
        (r"(?<=[\])]) *U *(?=[\[(])", r" \\cup "),
        (r"(?i)(?<![\\a-z])(?:infinity|inf|oo)\b", r"\\infty"),
        (rf"(?<![\\a-zA-Z])({FUNCTIONS}|pi)(?![a-zA-Z])", r"\\\1"),
        (r"(?<=[\w)])\*\*(?=[-\w(])", "^"),
        (r"^\*+|\*+\.?$|\*\*", ""),
        (r"\\(frac|binom) *(\w|\\[a-z]+) *(?=[\w{\\])", r"\\\1{\2}"),
        (r"(\\(?:frac|binom) *\{(?:[^{}]|\{[^{}]*\})*\}) *(\w|\\[a-z]+)", r"\1{\2}"),
        (r"(\\sqrt(?:\[\w+\])?) *(\d+(?:\.\d+)?|[a-zA-Z]|\\pi)", r"\1{\2}"),
        (r"\^ *(-\d+|-[a-z]|\\(?:frac\{\w+\}|sqrt)\{\w+\})", r"^{\1}"),
        (r"\s+", " "),
    ]
]
_ROUND_ARGUMENT = re.compile(r"(?:\\sqrt(?:\[\w+\])?|\^) *\(")


def without_labels(answer: str) -> str:
    """`\\label{eggs}` marks words that stood beside a value. They count in a comparison, but aren't shown."""
    return re.sub(r" ?\\label\{[^{}]*\}", "", answer)


def for_reading(answer: str) -> str:
    """Drop the LaTeX if it is only dressing, as in `24.89\\%`. Real LaTeX stays as it is."""
    answer = without_labels(answer).strip()
    answer = re.sub(r"^\$+([^$]+)\$+$|^\\[(\[]((?:(?!\\[)\]]).)+)\\[)\]]$", r"\1\2", answer).strip()
    plain = re.sub(_SPACING, " ", _unwrap(answer, keep_units=False))
    plain = re.sub(r"\\([%$])|\{(,)\}|\\! *", r"\1\2", re.sub(r"\^(?:\\circ|\{\\circ\})", "°", plain))
    return answer if "\\" in plain else " ".join(plain.split()).replace(" %", "%")


def standard(answer: str) -> str:
    """One spelling for all that means the same. `¤` is a dollar sign, and `\\text` is left only around a unit."""
    # Before NFKC, which would make 10² into 102 and 1½ into 11/2.
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ]+", lambda raised: f"^{{{raised[0].translate(_SUPERSCRIPTS)}}}", answer.strip())
    text = re.sub("[₀-₉]+", lambda lowered: f"_{{{lowered[0].translate(_SUBSCRIPTS)}}}", text)
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0>", text).translate(_SYMBOLS)
    text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS)
    text = _unwrap(re.sub(r"\d", lambda digit: str(int(digit[0])), text), keep_units=True).strip()
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return _brace_arguments(text).strip(' ,;"').removesuffix(".").strip()


def squeezed(text: str) -> str:
    """A standard spelling without the spaces and braces that change nothing."""
    text = re.sub(r"\\text\{([^{}]*)\}|([_^])\{(\w)\}", r"\1\2\3", text)
    return re.sub(r"(?<![\d,]) | (?!\d)|(?<=\D,) |(?<=,) (?!\d{3})", "", text)


def _unwrap(text: str, keep_units: bool) -> str:
    for wrapper in reversed(list(_WRAPPER.finditer(text))):
        if (end := closing_brace(text, wrapper.end() - 1)) is None:
            continue
        before, content = text[: wrapper.start()], text[wrapper.end() : end]
        if wrapper["text"]:
            words = re.sub(_SPACING, " ", content).strip()
            follows_value = re.search(r"(?:[\d})°%]|\\pi|\\circ)(?:\\[ ,;)]|[ ~$])*$", before[-20:])
            is_unit = keep_units and follows_value and _UNIT_TEXT.fullmatch(words)
            content = rf" \text{{{words}}}" if is_unit else f" {content} "
        text = before + content + text[end + 1 :]
    return re.sub(r" +(?=[\^/])|(?<=/) +", "", text)


def _brace_arguments(text: str) -> str:
    """`\\sqrt(2)` and `x^(n+1)` as LaTeX has them."""
    for command in _ROUND_ARGUMENT.finditer(text):
        start = command.end() - 1
        if (end := closing_bracket(text, start)) is not None:
            text = f"{text[:start]}{{{text[start + 1 : end]}}}{text[end + 1 :]}"
    return text
