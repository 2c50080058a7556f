"""The formulas and fenced blocks in a reply. Two prices in one line are not a formula."""

import re

DISPLAYED = r"\$\$(?P<dollars>[^$]{1,3000})\$\$|\\\[(?P<brackets>(?:(?!\\\[).){1,3000}?)\\\]"
PRICE = r"\$\d[\d,.]{0,30}[kKM]?[;:)]? [A-Za-z]{2,20}\b"
"""An amount with a word after it."""
FORMULA = re.compile(
    DISPLAYED + r"|\\\((?P<round>(?:(?!\\\().){1,1000}?)\\\)"
    rf"|(?<!\\)(?!{PRICE})(?:(?<![0-9A-Za-z])|(?=\$[\\^_]))"  # 10$ and US$ open nothing, but 3$\times$4 does.
    r"\$(?!\s)(?P<command>(?=\\[a-z]))?(?P<dollar>(?:\\.|[^$\\\n]){1,1000})(?<!\s)\$(?(command)|(?!\d))"
    r"|(?P<box>\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,300}\})",
    re.DOTALL,
)


def latex_in(found: re.Match[str]) -> str:
    """Without its delimiters."""
    return escape_signs(found[found.lastgroup or 0])


def is_displayed(found: re.Match[str]) -> bool:
    return found.lastgroup in ("dollars", "brackets")


def escape_signs(latex: str) -> str:
    """Models write 25% and $5 in formulas, where LaTeX would drop the rest as a comment or refuse it."""
    return re.sub(r"\\.|([%$])", lambda found: "\\" * bool(found[1]) + found[0], latex, flags=re.DOTALL)


def fenced(text: str, language: str) -> str:
    """A block of Markdown that the text can't end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence + language, text.strip("\n"), fence])
