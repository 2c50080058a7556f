"""Equations, inequalities and systems: which letters are unknown, and which solutions are wanted."""

import re
from dataclasses import replace

from abacist.errors import InputError
from abacist.solver.interpreting.letters import LETTER_E, LETTER_I, find_symbol, symbols_of
from abacist.solver.interpreting.request import Request, is_bound
from abacist.solver.notation.names import is_word
from abacist.solver.notation.source import Source
from abacist.solver.problem import Problem
from abacist.solver.tree import (
    IMAGINARY,
    ZERO,
    E,
    Expr,
    Pow,
    Relation,
    Sym,
    equation,
    walk,
)

SET_TO_ZERO = "An expression with no equals sign is set equal to 0."
IMAGINARY_UNIT = "i is read as the imaginary unit."

_USUAL_UNKNOWNS = "xyzwt"
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">="}
_NOT_IN_EQUATIONS = {
    "oo": "Infinity is not a number, so it can't be part of an equation.",
    "Matrix": "I can't solve an equation with a matrix in it.",
    "Limit": "I can't solve an equation with a limit in it.",
    "Sum": "I can't solve an equation with a sum in it.",
    "Factorial": "I can't solve an equation with a factorial in it.",
    "Binomial": "I can't solve an equation with a binomial coefficient in it.",
    "Application": "I can't solve an equation with the value of a derivative in it.",
    "MatrixCall": "I can't solve an equation with a matrix in it.",
    "Derivative": "Give one derivative or integral at a time, with no equals sign.",
    "Integral": "Give one derivative or integral at a time, with no equals sign.",
}


def read_equations(request: Request) -> Problem:
    for kind, message in _NOT_IN_EQUATIONS.items():
        if any(kind in part.kinds for part in request.parts):
            raise InputError(message)
    is_complex = _settle_constants(request)
    _set_to_zero(request)
    givens = request.givens
    if not request.clauses:
        request.clauses, request.givens, givens = [givens], [], []
    clauses = tuple((*clause, *givens) for clause in request.clauses)
    draft = _with_unknowns(request, Problem("equations", clauses, (), is_complex=is_complex))
    draft = _with_restrictions(request, draft)
    if is_complex and (draft.interval or any(part.args[0] not in ("=", "!=") for part in draft.parts)):
        raise InputError("Complex numbers have no order, so an inequality needs the real domain.")
    if are_separate(request, draft) and (request.tasks or "each" in request.instruction.roles):
        raise InputError("These look like separate problems. Give one at a time, or join them with 'and'.")
    return draft


def are_separate(request: Request, problem: Problem) -> bool:
    """Whether several relations in one unknown stand side by side, with nothing to say that they hold together."""
    words = request.instruction
    is_joined = "system" in words.nouns or any(
        formula.is_given or re.search(r"and|&&|∧|\\begin|\\\{|^[{\[]", formula.source.text)
        for formula in words.formulas[-2:]
    )
    if "each" in words.roles and len(problem.clauses[0]) > 1 and "system" not in words.nouns:
        return words.formulas[0].source.text.count("=") > 1
    if is_joined or len(problem.unknowns) > 1:
        return False
    x = problem.unknowns[0]
    relations = [part for part in problem.clauses[0] if not is_bound(part, x) and part.args[0] != "!="]
    is_chain = len(relations) == 2 and relations[0].args[2] is relations[1].args[1]
    are_alike = len({part.args[0] == "=" for part in relations}) == 1  # an inequality beside an equation is a condition
    return len(relations) > 1 and are_alike and not is_chain


def _settle_constants(request: Request) -> bool:
    """Put in e and i, unless they are unknowns. Returns whether the domain is complex."""
    parts, asked = request.parts, request.asked
    is_complex = request.has("complex") or request.domain.lower() in ("complex", "complexes", "c", "ℂ")
    letters = set(symbols_of(parts))
    others = {symbol.name for symbol in letters - {LETTER_E, LETTER_I}}
    powers = [node for part in parts if "Pow" in part.kinds for node in walk(part) if isinstance(node, Pow)]
    if LETTER_I in letters and "i" not in asked and not is_complex and "real" not in request.instruction.details:
        turns = any(node.base is LETTER_E and LETTER_I in node.exponent.symbols for node in powers)
        is_one_equation = len(parts) == 1 and parts[0].args[0] not in ("<", "<=", ">", ">=")
        if turns or (is_one_equation and others in ({"z"}, {"x"}, {"w"})):
            is_complex = True
            request.note(IMAGINARY_UNIT)
    constants = {LETTER_E: E, LETTER_I: IMAGINARY, Sym("I"): IMAGINARY} if is_complex else {LETTER_E: E}
    meanings: dict[Sym, Expr] = {x: value for x, value in constants.items() if x in letters and x.name not in asked}
    is_base = any(node.base in meanings for node in powers)
    if letters != {LETTER_E} and (len(letters) != len(parts) or is_base or is_complex or asked):
        request.replace(meanings)
    return is_complex


def _set_to_zero(request: Request) -> None:
    parts = request.parts
    bare = [part for part in parts if not isinstance(part, Relation)]
    if not bare:
        return
    if word := next((part for part in bare if isinstance(part, Sym) and is_word(part.name)), None):
        raise InputError(f"I can't read the word {word.name!r} as maths.")
    if len(parts) > 1 and not all(part.symbols for part in bare):
        raise InputError("One part of this is just a number. Write decimals with a point, and check the commas.")
    are_conditions = all(part in bare or part.args[0] != "=" for part in parts) and "roots" in request.tasks
    is_one_function = len(bare) == 1 and (len(parts) == 1 or are_conditions or request.function)
    # As in SymPy, a list of expressions is a system. A mere product of letters in it is likelier a word.
    is_list = len(request.instruction.formulas) == 1 and not any(part.kinds <= {"Sym", "Mul"} for part in bare)
    if not is_one_function and not (is_list and len(bare) == len(parts)):
        raise InputError("One part of this has no equals sign. I can solve for letters, but not for an expression.")
    request.note(SET_TO_ZERO)
    request.clauses = [[equation(part) if part in bare else part for part in clause] for clause in request.clauses]
    request.givens = [equation(part) if part in bare else part for part in request.givens]


def _with_unknowns(request: Request, draft: Problem) -> Problem:
    symbols = symbols_of(draft.parts)
    if not symbols:
        raise InputError("There is no unknown here to solve for.")
    known = request.take_letters("terms")
    named = [find_symbol(name, draft.parts) for name in request.asked] or request.take_letters("variable")
    if missing := [symbol.name for symbol in (*named, *known) if symbol not in symbols]:
        raise InputError(f"{missing[0]} is not in the problem, which has {', '.join(s.name for s in symbols)}.")
    if set(known) & set(named) or len(known) == len(symbols):
        raise InputError("An unknown can't be given in terms of itself.")
    symbols = [symbol for symbol in symbols if symbol not in known]
    named = named or [x for x in request.parameters if x in symbols]
    equations = max(sum(part.args[0] == "=" for part in clause) for clause in draft.clauses)
    usual = [symbol for symbol in symbols if symbol.name[0] in _USUAL_UNKNOWNS and not is_word(symbol.name)]
    if named:
        # "x + y = 3 and x - y = 1, find x" still needs y to be found.
        valued = [part.args[1] for part in draft.parts if part.args[0] == "=" and not part.args[2].symbols]
        needed = symbols if len(symbols) <= equations else [x for x in symbols if x in usual or x in valued]
        extra = [symbol for symbol in needed if symbol not in named] if len(named) < equations else []
        asked = tuple(named) if extra and request.instruction.unknowns else ()
        return replace(draft, unknowns=(*named, *extra), asked=asked)
    if len(symbols) <= max(equations, 1) or (equations > 1 and len(usual) < equations):
        return replace(draft, unknowns=tuple(symbols))
    if usual == [Sym("x")] or equations > 1:
        request.note(f"Solving for {', '.join(x.name for x in usual)}. Any other letter is taken to be a constant.")
        return replace(draft, unknowns=tuple(usual))
    listed = ", ".join(symbol.name for symbol in symbols[:12])
    raise InputError(f"Which unknown is meant: {listed}? Add 'for {symbols[0].name}' or use --for.")


def _with_restrictions(request: Request, draft: Problem) -> Problem:
    """An interval, a sign or a set of numbers that the solutions must keep to."""
    words, unknowns = request.instruction, draft.unknowns
    is_real = request.has("real")
    if is_real and draft.is_complex:
        raise InputError("The solutions can't be wanted among both the real and the complex numbers.")
    request.has("general", "radians", "subject")
    if "roots" in request.tasks and not (is_real or draft.is_complex or words.details or request.givens):
        request.note("Only real roots are given. For the others, add 'over the complex numbers'.")
    ranged = request.take_letters("ranges") or list(unknowns)
    if not set(ranged) <= set(unknowns):
        raise InputError(f"{ranged[0].name} is not an unknown, so it can't be given a range.")
    interval = words.take_maths("in")
    if not interval and not draft.is_complex and request.domain.lower() not in ("real", "reals", "r", "ℝ"):
        interval = Source.of(request.domain)
        if not re.fullmatch(r"\s*[\[(][^,]+,[^,]+[\])]\s*", interval.text):
            message = f"The domain must be real, complex or an interval such as [0, 2*pi), not {interval.text[:60]!r}."
            raise InputError(message)
    bounds = [bound for x in ranged for bound in request.bounds_of(interval, x)] if interval else []
    bounds += [
        Relation(op, x, ZERO) for name, op in _SIGNS.items() if words.take(name) for x in draft.asked or unknowns
    ]
    given = [part for part in request.givens if len(unknowns) == 1 and is_bound(part, unknowns[0])]
    if given and any(part.args[0] == "=" for part in draft.parts):
        bounds += given  # type: ignore[arg-type]
        draft = replace(draft, clauses=tuple(tuple(p for p in clause if p not in given) for clause in draft.clauses))
    request.givens = []
    if words.take("integer"):
        draft = replace(draft, number_set="integer")
    elif words.take("rational"):
        draft = replace(draft, number_set="rational")
    if draft.number_set and (draft.asked or len(ranged) < len(unknowns)):
        raise InputError("I can keep all the unknowns to integers or rationals, but not just some.")
    return replace(draft, interval=tuple(bounds)) if bounds else draft
