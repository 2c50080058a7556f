"""Choosing the task, from the words and from the shape of the maths."""

from abacist.errors import InputError
from abacist.solver.interpreting import calculus, expressions
from abacist.solver.interpreting.definitions import take_point
from abacist.solver.interpreting.differential import is_differential_equation, is_rate, read_differential_equation
from abacist.solver.interpreting.equations import read_equations
from abacist.solver.interpreting.expressions import WEAK_TASKS
from abacist.solver.interpreting.letters import LETTER_E, LETTER_I, symbols_of
from abacist.solver.interpreting.operators import with_operators
from abacist.solver.interpreting.request import Request
from abacist.solver.notation.names import is_word
from abacist.solver.problem import Problem
from abacist.solver.tree import CALCULUS, UNSTATED, Add, Derivative, Div, E, Expr, Mul, Relation, Sym
from abacist.solver.wording.instruction import Operator

# Where both are asked for, the first is a step on the way to the second.
_LEADS_TO = [
    ("eigenvalues", "eigenvectors"),
    ("series", "maclaurin"),
    ("expand", "expand_log"),
    ("expand", "series"),
    ("expand", "maclaurin"),
    ("expand", "partial_fractions"),
    ("combine", "condense_log"),
    ("decompose", "partial_fractions"),
    ("decompose", "factor"),
    ("divide", "remainder"),
    ("inverse", "matrix_inverse"),
    ("row_reduce", "matrix_inverse"),
]


def read_task(request: Request) -> Problem:
    task = _main_task(request)
    _take_trailing_names(request)
    if is_differential_equation(request.parts):
        _refuse_all_but_solving(request)
        _put_in_e(request)
        return read_differential_equation(request)
    if _is_solving(request, task):
        _refuse_all_but_solving(request)
        _without_function_name(request)
        return read_equations(request)
    if task != "factor" or symbols_of(request.parts) != [LETTER_E]:
        _put_in_e(request)
    return _read_expression(request, task, with_operators(request, _subject(request, task)))


def _main_task(request: Request) -> str:
    tasks = request.tasks - WEAK_TASKS
    tasks -= {first for first, second in _LEADS_TO if second in tasks}
    if len(tasks) > 1:
        raise InputError(f"This asks for several things: {', '.join(sorted(tasks))}. Ask for one at a time.")
    return next(iter(tasks), "")


def _refuse_all_but_solving(request: Request) -> None:
    allowed = {"solve", "value", "roots", "fraction"}
    if request.tasks & {"solve", "roots"}:  # as in "factor and solve"
        allowed |= {"factor", "expand", "simplify", "operate"}
    _refuse({*request.tasks, *(operator.name for operator in request.instruction.operators)} - allowed)


def _refuse(tasks: set[str]) -> None:
    """These don't go with what the maths turned out to be."""
    if name := max(tasks, default=""):
        raise InputError(f"I can't tell what '{name.replace('_', ' ')}' asks for with this problem.")


def _put_in_e(request: Request) -> None:
    is_letter = any(isinstance(part, Relation) and part.left is LETTER_E for part in request.givens)
    if not is_letter and "e" not in (*request.asked, request.stated_variable) and LETTER_E not in request.parameters:
        request.replace({LETTER_E: E})


def _take_trailing_names(request: Request) -> None:
    """The x of "2x = 8, x", as SymPy has it."""
    clause = request.clauses[-1] if request.clauses else []
    count = next((k for k, part in enumerate(reversed(clause)) if not isinstance(part, Sym)), 0)
    rest, names = clause[: len(clause) - count], clause[len(clause) - count :]
    is_solving = request.tasks <= {"solve", "value"} and not request.instruction.operators
    if count and is_solving and not request.asked and set(names) <= set(symbols_of(rest)):
        request.asked = request.instruction.unknowns = [name.args[0] for name in names]
        request.clauses[-1] = rest


def _is_solving(request: Request, task: str) -> bool:
    parts, words = request.parts, request.instruction
    bare = [part for part in parts if not isinstance(part, Relation)]
    if task == "roots" or (request.asked and not any(part.kinds & {"Derivative", "Integral"} for part in bare)):
        return not (words.operators and not words.unknowns and task != "roots")
    if words.operators:
        return False
    if not bare:
        is_function = _definition(parts[0]) and request.givens and request.tasks == {"value"} and request.clauses
        return not is_function and ("solve" in request.tasks or request.tasks <= {"value"})
    if any(not part.kinds.isdisjoint((*CALCULUS, "Matrix", "Application")) for part in bare):
        return False
    if task or not set(symbols_of(bare)) - {LETTER_E, LETTER_I}:
        return False
    if "solve" in request.tasks:
        return not any(part.args[0] == "=" for part in parts if part not in bare)
    has_no_words = not request.tasks and not words.roles & {"ask", "technique"} and not request.function
    return has_no_words and len(bare) == len(parts)


def _definition(part: Expr) -> Sym | None:
    """The y of y = 2x + 1."""
    if isinstance(part, Relation) and part.op == "=" and isinstance(part.left, Sym):
        return None if part.left in part.right.symbols else part.left
    return None


def _without_function_name(request: Request) -> None:
    """The zeros of y = x^2 - 4 are those of x^2 - 4."""
    first = request.parts[0]
    name = _definition(first)
    if "roots" in request.tasks and name and name.name in set("yfgp") - set(request.asked) and first.args[2].symbols:
        request.givens, request.clauses, request.function = request.parts[1:], [[first.args[2]]], name.name


def _subject(request: Request, task: str) -> Expr:
    """The one expression to work on. All else is left among the givens."""
    if len(request.clauses) > 1:
        raise InputError("'or' can only join equations or inequalities.")
    parts = request.parts
    bare = [part for part in parts if not isinstance(part, Relation)]
    request.givens = [part for part in parts if isinstance(part, Relation)]
    if word := next((symbol for symbol in symbols_of(parts) if is_word(symbol.name)), None):
        raise InputError(f"I can't read the word {word.name!r} as maths.")
    if not bare:
        subject = _from_relation(request, None, task)
    elif len(bare) == 1 and (is_rate(bare[0]) or _is_defined(request, bare[0])):
        subject = _from_relation(request, bare[0], task)
    else:
        subject = take_point(request, _combined(request, bare))
    request.clauses = [[subject]]
    return subject


def _is_defined(request: Request, name: Expr) -> bool:
    return any(_definition(part) is name and part.args[2].symbols for part in request.givens[:1])


def _from_relation(request: Request, wanted: Expr | None, task: str) -> Expr:
    """From "y = x^2" alone, or with a request for y or dy/dx."""
    words = request.instruction
    if not request.givens:
        raise InputError("Give the function too, as in 'find dy/dx if y = x^2'.")
    relation, *request.givens = request.givens
    assert isinstance(relation, Relation)
    name, is_derivative = _definition(relation), [operator.name for operator in words.operators] == ["derivative"]
    variable = words.details["variable"].maths if "variable" in words.details else None
    if name and variable and variable.text == name.name:
        name = None
    if isinstance(wanted, Derivative):
        if words.operators and (not is_derivative or words.operators[0].order not in (1, wanted.order)):
            raise InputError("The words and the notation ask for different things.")
        words.operators = []
        if name is not wanted.body:
            return calculus.implicit_derivative(request, relation, wanted)
        if wanted.variable not in (UNSTATED, *relation.symbols) and relation.right.symbols:
            raise InputError(f"{name.name} is not given as a function of {wanted.variable.name}.")
        request.function = name.name
        return Derivative(relation.right, wanted.variable, wanted.order)
    if is_derivative and (not name or (name is Sym("x") and "implicit" in words.details)):
        operator, words.operators = words.operators[0], []
        x = request.take_variable() or UNSTATED
        return calculus.implicit_derivative(request, relation, Derivative(Sym("y"), x, operator.order))
    if not name or (not task and not words.operators and not relation.right.symbols):
        raise InputError("Give one expression for this task, with no equals sign.")
    request.function = name.name
    return relation.right


def _combined(request: Request, bare: list[Expr]) -> Expr:
    """From "the product of a and b", "divide a by b", "subtract a from b" and the like."""
    words, tasks = request.instruction, request.tasks
    first, *others = bare
    if others and len(words.formulas) - sum(formula.is_given for formula in words.formulas) == 1:
        if not tasks - {"value", "simplify"} and words.operators == [Operator("sum")]:
            words.operators = []
            tasks.add("add")
        operations = tasks - {"value", "simplify"}
        if operations == {"add"} and not words.operators:
            return Add(*bare)
        if operations in ({"multiply"}, {"product"}) and not words.operators:
            return Mul(*bare)
    if others:
        raise InputError("Give one expression at a time. Write decimals with a point, and check the commas.")
    if words.operators:
        return first
    if "divide" in tasks and (other := request.take_value("by")):
        return Div(first, other)
    if "multiply" in tasks and (other := request.take_value("by")):
        return Mul(first, other)
    if "subtract" in tasks and (other := request.take_value("from")):
        return other - first
    if "add" in tasks and (other := request.take_value("to")):
        return other + first
    return first


def _read_expression(request: Request, task: str, expr: Expr) -> Problem:
    words = request.instruction
    if task == "converges" and expr.kinds.isdisjoint(CALCULUS) and words.nouns.keys() & {"series", "sequence"}:
        if isinstance(expr, Add) and "series" in words.nouns:
            raise InputError("Give the series with its general term, as in sum_(n=1)^oo 1/n^2.")
        words.operators = [Operator("sum" if "series" in words.nouns else "limit")]
        expr = with_operators(request, expr)
    if request.asked and expr.kinds.isdisjoint(("Derivative", "Integral")):
        raise InputError(f"There is no equation here to solve for {request.asked[0]}.")
    if "Application" in expr.kinds:
        raise InputError("Ask for one value of a derivative at a time.")
    if "Matrix" in expr.kinds:
        return expressions.read_matrix(request, task, expr)
    if not expr.kinds.isdisjoint(("Limit", "Sum")):
        _refuse({task} - {"converges"})
        return calculus.read_limit_or_sum(request, expr)
    if not expr.kinds.isdisjoint(("Derivative", "Integral")):
        _refuse({task} if "Derivative" in expr.kinds else {task} - {"converges"})
        return calculus.read_derivative_or_integral(request, expr)
    if "MatrixCall" in expr.kinds:
        raise InputError("Give a matrix, such as [[1, 2], [3, 4]].")
    if task in ("series", "maclaurin") or (task == "expand" and "degree" in words.details):
        return calculus.read_series(request, expr)
    if task in expressions.FUNCTION_TASKS:
        if not expr.kinds.isdisjoint(("Factorial", "Binomial")):
            raise InputError("That needs a function of a real variable, which a factorial is not.")
        _refuse(request.tasks - {task, "value", "solve", *(["simplify"] if task == "inverse" else [])})
        return expressions.read_function_task(request, task, expr)
    if request.parameters and not expr.symbols and not request.givens:
        raise InputError(f"There is nothing to work out in {request.function}, and no formula for it to solve.")
    if (request.function or words.technique) and not request.tasks and "ask" not in words.roles and expr.symbols:
        raise InputError("Say what to do with this, such as 'solve', 'factor' or 'find the domain'.")
    return expressions.read_expression_task(request, task, expr)
