"""Turn untrusted text into HTML in which it stays text, with its maths marked for the browser to typeset."""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

# Marks of our own, so that the browser typesets only what was found to be maths here, and never two prices.
_INLINE, _DISPLAY = ("\ue000", "\ue001"), ("\ue002", "\ue003")
DELIMITERS = [{"left": marks[0], "right": marks[1], "display": marks == _DISPLAY} for marks in (_INLINE, _DISPLAY)]
_NO_MARKS = str.maketrans("", "", "".join(_INLINE + _DISPLAY))

_DISPLAYED = r"\$\$(?P<dollars>[^$]{1,3000})\$\$|\\\[(?P<brackets>(?:(?!\\\[).){1,3000}?)\\\]"
_MATHS = re.compile(
    _DISPLAYED + r"|\\\((?P<round>(?:(?!\\\().){1,1000}?)\\\)"
    r"|\$(?!\s)(?P<dollar>(?:\\.|[^$\\\n]){1,1000})(?<!\s)\$(?!\d)"
    r"|(?P<box>\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,300}\})",
    re.DOTALL,
)
_FENCED_OR_DISPLAYED = re.compile(r"(?P<fenced>^```.*?(?:^```|\Z))|" + _DISPLAYED, re.DOTALL | re.MULTILINE)
_TIMES_OR_POWER = re.compile(r"(?<=[0-9A-Za-z)])\*\*?(?=[0-9A-Za-z(])")


def prose(text: str) -> str:
    """A model's Markdown, without its HTML, images or links."""
    # A formula's lines are joined, or one that starts with a minus sign would start a list.
    text = _FENCED_OR_DISPLAYED.sub(lambda found: found["fenced"] or found[0].replace("\n", " "), _unmarked(text))
    return block(_markdown.render(text).strip())


def typed(text: str) -> str:
    """A visitor's words as they were typed, but for their maths."""
    text, pieces, end = _unmarked(text), [], 0
    for found in _MATHS.finditer(text):
        pieces += [escape(text[end : found.start()]), _typeset(found)]
        end = found.end()
    return block("".join([*pieces, escape(text[end:])]), "typed")


def python(code: str) -> str:
    coloured = highlight(_unmarked(code), PythonLexer(), HtmlFormatter(nowrap=True))
    return block(f"<pre>{coloured.rstrip()}</pre>", "python")


def output(text: str) -> str:
    return block(f"<pre>{escape(text)}</pre>", "output")


def maths(latex: str, *, display: bool = False) -> str:
    left, right = _DISPLAY if display else _INLINE
    return left + escape(latex) + right


def escape(text: str) -> str:
    return html.escape(_unmarked(text))


def block(inner: str, kind: str = "prose") -> str:
    """On one line, since Gradio reads it as Markdown again, where a line break can end the HTML."""
    return f'<div class="abacist-{kind}">' + re.sub(r"\r\n?|\n", "&#10;", inner) + "</div>"


def _unmarked(text: str) -> str:
    return text.translate(_NO_MARKS).encode(errors="replace").decode()


def _typeset(found: re.Match[str]) -> str:
    return maths(found[found.lastgroup or 0], display=found.lastgroup in ("dollars", "brackets"))


def _keep_maths(state: StateInline, silent: bool) -> bool:
    """A rule that takes formulas, and the stars of 2*3*4, before Markdown can read them as emphasis."""
    formula = _MATHS.match(state.src, state.pos, state.posMax)
    if not (found := formula or _TIMES_OR_POWER.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = _typeset(found) if formula else found[0]
    state.pos = found.end()
    return True


_markdown = MarkdownIt("js-default", {"breaks": True}).disable(["image", "link", "autolink", "reference", "code"])
_markdown.inline.ruler.before("escape", "maths", _keep_maths)
