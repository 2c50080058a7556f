"""LaTeX as a line of Unicode.

pylatexenc parses it and knows the symbols. The structure is written here, since its own text drops brackets that
matter, making a+b/c of (a+b)/c, and drops what it doesn't know.
"""

import functools
import re
from collections.abc import Iterable
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

_RAISED = dict(zip("0123456789+-()nixkTt∘′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱˣᵏᵀᵗ°′", strict=True))
_LOWERED = dict(zip("0123456789+-=()nixkt", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙᵢₓₖₜ", strict=True))
_FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac")
_BINOMIALS = ("binom", "dbinom", "tbinom")
_WORDS = ("text", "textbf", "textit", "textrm", "mbox", "mathrm", "operatorname")
_STYLES = ("boxed", "fbox", "mathbf", "mathit", "mathsf", "mathcal", "boldsymbol", "underline")
_ACCENTS = {"bar": "\u0304", "overline": "\u0305", "hat": "\u0302", "vec": "\u20d7", "dot": "\u0307"}
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_SETS = dict(zip("RNZQC", "ℝℕℤℚℂ", strict=True))
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|lg|exp|lim|max|min|det|gcd|mod")
_SYMBOLS = {
    **dict.fromkeys(["left", "right", "big", "Big", "bigl", "bigr", "Bigl", "Bigr", "displaystyle", "limits", "!"], ""),
    **dict.fromkeys([",", ";", ":", " ", "quad", "qquad"], " "),
    **{sign: sign for sign in "%$&#_{}"},
    **{"\\": "; ", "|": "‖", "implies": "⇒", "iff": "⇔", "bmod": " mod ", "lt": "<", "gt": ">", "ne": "≠"},
}
_MATRICES = {"matrix": "[]", "bmatrix": "[]", "pmatrix": "[]", "vmatrix": "||", "cases": "{}"}
_ALIGNED = ("aligned", "align", "align*", "equation", "equation*", "gathered")
_ATOM = re.compile(r"(?:\$?\d[\d,.]*%?|[^\W\d_]|∞|[d∂][^\W\d_]|\w*\([^()]*\)|√\w)[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ₀-₉ₙᵢ!]*")


class _UnknownError(Exception):
    pass


def plain_maths(latex: str) -> str | None:
    """None unless all of it is understood."""
    latex = re.sub(r"(?<!\\)([_^])(-?\d+(?:\.\d+)?)", r"\1{\2}", latex)  # Whoever writes 2^10 means all of the 10.
    latex = re.sub(r"\\text\w*\{[^{}]*\}", lambda words: re.sub(r"(?<!\\)_", r"\\_", words[0]), latex)
    latex = re.sub(r"\\(?:left|right)\.", "", latex)
    try:
        nodes = latexwalker.LatexWalker(latex, _grammar(), tolerant_parsing=False).get_latex_nodes()[0]
        return re.sub(r"\s+", " ", _join(nodes)).strip()
    except (_UnknownError, latexwalker.LatexWalkerError, RecursionError):
        return None


@functools.cache
def _grammar() -> Any:
    arguments = dict.fromkeys((*_WORDS, *_STYLES, *_ACCENTS, "mathbb", "pmod"), "{")
    arguments |= dict.fromkeys(_FRACTIONS + _BINOMIALS, "{{") | {"sqrt": "[{"}
    scripts = [macrospec.SpecialsSpec(sign, macrospec.MacroStandardArgsParser("{")) for sign in "^_"]
    grammar = macrospec.LatexContextDb()
    macros = [macrospec.MacroSpec(name, spec) for name, spec in arguments.items()]
    grammar.add_context_category("maths", macros=macros, specials=scripts)
    grammar.set_unknown_macro_spec(macrospec.MacroSpec(""))
    grammar.set_unknown_environment_spec(macrospec.EnvironmentSpec(""))
    return grammar


def _join(nodes: Iterable[Any]) -> str:
    pieces = [(node, _text(node)) for node in nodes]
    joined = ""
    for index, (node, text) in enumerate(pieces):
        after = "".join(later for _, later in pieces[index + 1 : index + 4])
        name = getattr(node, "macroname", "")
        if name in _FRACTIONS and re.search(r"(?<![\w.])\d+ ?$", joined) and _is_proper(text):
            joined, text = joined.rstrip(), f" {text}"  # a mixed number
        elif name in _FRACTIONS and (re.search(r"[\w)/÷]\s*$", joined) or re.match(r"\s*[\w(√∛∜^!]|[⁺⁻⁽]", after)):
            text = f"({text})"
        elif text[:1] in (*_ROOTS.values(), "^", "_") and text[-1] != ")" and re.match(r"\w", after):
            text += " "
        elif _FUNCTION.fullmatch(name) or name in _WORDS:
            text = " " * joined[-1:].isalnum() + text
        elif name and joined.endswith(" "):
            text += node.macro_post_space
        is_function = index and _FUNCTION.fullmatch(getattr(pieces[index - 1][0], "macroname", ""))
        joined += " " * bool(is_function and text[:1].isalnum() and not hasattr(node, "specials_chars")) + text
    return joined


def _is_proper(fraction: str) -> bool:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", fraction)
    return bool(found and int(found[1]) < int(found[2]))


def _text(node: Any) -> str:
    if isinstance(node, latexwalker.LatexCharsNode):
        return str(node.chars).replace("~", " ")
    if isinstance(node, latexwalker.LatexGroupNode):
        return _join(node.nodelist)
    if isinstance(node, latexwalker.LatexEnvironmentNode):
        return _environment(node.environmentname, _join(node.nodelist))
    if not isinstance(node, latexwalker.LatexMacroNode | latexwalker.LatexSpecialsNode):
        raise _UnknownError
    name = getattr(node, "macroname", None) or getattr(node, "specials_chars", "")
    given = node.nodeargd.argnlist if node.nodeargd else []
    if isinstance(node, latexwalker.LatexSpecialsNode) and given:
        return _script(name, _text(given[0]).strip())
    return _macro(name, ["" if each is None else _text(each) for each in given]) if given else _symbol(name)


def _script(sign: str, text: str) -> str:
    small, tight = _RAISED if sign == "^" else _LOWERED, text.replace(" ", "")
    if set(tight) <= small.keys():
        return "".join(map(small.__getitem__, tight))
    return sign + (text if len(text) == 1 or (sign == "_" and text.isalpha()) else f"({text})")


def _macro(name: str, arguments: list[str]) -> str:
    first, last = arguments[0].strip(), arguments[-1].strip()
    if name in _FRACTIONS:
        above = first if re.fullmatch(r"-?[\w.]+", first) else _bracketed(first)
        return f"{above}/{_bracketed(last)}"
    if name in _BINOMIALS:
        return f"C({first}, {last})"
    if name == "sqrt":
        root = last if re.fullmatch(r"[\d.]+|[^\W\d]", last) else f"({last})"
        return _ROOTS[first] + root if first in _ROOTS else f"root({last}, {first})"
    if name in _ACCENTS:
        return "".join(letter + _ACCENTS[name] for letter in first)
    return {"mathbb": _SETS.get(first, first), "pmod": f" (mod {first})"}.get(name, arguments[0])


def _bracketed(text: str) -> str:
    return text if _ATOM.fullmatch(text) and not re.match(r"\d.*\(", text) else f"({text})"


def _symbol(name: str) -> str:
    if name in _SYMBOLS or _FUNCTION.fullmatch(name):
        return _SYMBOLS.get(name, name)
    symbol = getattr(_symbols().get_macro_spec(name), "simplify_repl", None)
    if not (isinstance(symbol, str) and len(symbol) == 1):
        raise _UnknownError
    return symbol


@functools.cache
def _symbols() -> Any:
    return latex2text.get_default_latex_context_db()


def _environment(name: str, inside: str) -> str:
    inside = re.sub(r"\s+;", ";", inside).strip("; \n")
    if name in _ALIGNED:
        return inside.replace("&", "")
    if name not in _MATRICES:
        raise _UnknownError
    return _MATRICES[name][0] + re.sub(r",?\s*&\s*", ", ", inside) + _MATRICES[name][1]
