"""Telling a bare problem from a question that needs a language model."""

import re

from abacist.errors import InputError
from abacist.solver.interpreting import SET_TO_ZERO, read_problem
from abacist.solver.notation.names import is_word

_MAX_CHARACTERS = 2000
_LOOKS_LIKE_ONE = re.compile(
    r"[=<>≤≥≠＝＜＞∫'′]|\\[lg]e|\\int|d/d|\\frac\{d|integra|deriv|differ|solve|root|zero|[解导积]", re.I
)
_ASKS_FOR_ROOTS = re.compile(r"\b(?:solve|roots|zeroe?s)\b|解", re.I)
_NAMES_AN_UNKNOWN = re.compile(r"\b(?:solve|for|find|subject)\b|[解求]", re.I)


def is_bare_problem(text: str) -> bool:
    """Whether the text is nothing but an equation, inequality, system or calculus problem, with at most an instruction.

    When in doubt this says no, since a model can still call the solver.
    """
    if len(text) > _MAX_CHARACTERS or not _LOOKS_LIKE_ONE.search(text):
        return False
    try:
        problem = read_problem(text)
    except InputError:
        return False
    if any(is_word(symbol.name) for symbol in problem.symbols):
        return False
    if SET_TO_ZERO in problem.notes and (len(problem.parts) > 1 or not _ASKS_FOR_ROOTS.search(text)):
        return False
    if problem.kind == "derivative" and not re.search(r"d[^/]{0,5}/d|\\frac|deriv|differ|导|\)['′]", text, re.I):
        return False  # an apostrophe is not enough
    return problem.kind != "equations" or not problem.parameters or bool(_NAMES_AN_UNKNOWN.search(text))
