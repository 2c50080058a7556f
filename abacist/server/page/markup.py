"""Turn untrusted text into HTML in which it stays text, with its maths marked for the browser to typeset."""

import html
import re
from collections.abc import Sequence
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from abacist.formulas import DISPLAYED, FORMULA, escape_signs, is_displayed, latex_in

# Marks of our own, so that the browser typesets only what was found to be maths here, and never two prices.
_INLINE, _DISPLAY = ("\ue000", "\ue001"), ("\ue002", "\ue003")
DELIMITERS = [{"left": marks[0], "right": marks[1], "display": marks == _DISPLAY} for marks in (_INLINE, _DISPLAY)]
_NO_MARKS = str.maketrans("", "", "".join(_INLINE + _DISPLAY))

_FENCED_OR_DISPLAYED = re.compile(r"(?P<fenced>^```.*?(?:^```|\Z))|" + DISPLAYED, re.DOTALL | re.MULTILINE)
_TIMES_OR_POWER = re.compile(r"(?<=[0-9A-Za-z)])\*\*?(?=[0-9A-Za-z(])")


def prose(text: str) -> str:
    """A model's Markdown, without its HTML, images or links."""
    # A formula's lines are joined, or one that starts with a minus sign would start a list.
    text = _FENCED_OR_DISPLAYED.sub(lambda found: found["fenced"] or found[0].replace("\n", " "), _unmarked(text))
    return block(_markdown.render(text).strip())


def typed(text: str, files: Sequence[str] = ()) -> str:
    """A visitor's words as they were typed, but for their maths. `editing.js` reads them back from the attribute."""
    text, pieces, end = _unmarked(text), [], 0
    for found in FORMULA.finditer(text):
        pieces += [escape(text[end : found.start()]), _typeset(found)]
        end = found.end()
    words = f'<span data-typed="{quote(text)}">{"".join(pieces)}{escape(text[end:])}</span>'
    return block("".join([words, *(f'<div class="file">📎 {escape(name)}</div>' for name in files)]), "typed")


def short_answer(text: str) -> str:
    """An answer's LaTeX has no delimiters."""
    return maths(escape_signs(text)) if re.search(r"[\\{]|\^\w(?!\w)", text) else escape(text)


def panel(title: str, inner: str, *, is_open: bool = True) -> str:
    return block(f"<details{' open' * is_open}><summary>{escape(title)}</summary>{inner}</details>", "panel")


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
    return maths(latex_in(found), display=is_displayed(found))


def _keep_maths(state: StateInline, silent: bool) -> bool:
    """A rule that takes formulas, and the stars of 2*3*4, before Markdown can read them as emphasis."""
    formula = FORMULA.match(state.src, state.pos, state.posMax)
    if not (found := formula or _TIMES_OR_POWER.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = _typeset(found) if formula else found[0]
    state.pos = found.end()
    return True


_markdown = MarkdownIt("js-default", {"breaks": True}).disable(["image", "link", "autolink", "reference", "code"])
_markdown.inline.ruler.before("escape", "maths", _keep_maths)
