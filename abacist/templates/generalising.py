"""Make a template of the code that answered one question, by turning the question's numbers into parameters.

No parameter has a default, and a number that can't safely become one is recorded as fixed. So the old answer can't
come back for a question that merely looks alike.
"""

import ast
import builtins
import keyword
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from abacist.errors import InputError
from abacist.templates.ambiguity import Ambiguity, literal
from abacist.templates.quantities import Quantity, quantities
from abacist.templates.template import MAX_SUMMARY_CHARACTERS, Template, parse, read_templates

_MINUS = "-−–"
_NEGATIVE = re.compile(rf"(?<![\d)A-Za-z])[{_MINUS}][$€£¥]?\Z")


@dataclass(frozen=True)
class _Parameter:
    name: str
    start: int
    end: int
    example: str
    """What it was in the first question, as Python."""


@dataclass(frozen=True)
class Generalised:
    template: Template
    example: str
    """The call that answers the first question again."""


def generalise(name: str, question: str, blocks: Sequence[str], helpers: Sequence[str] = ()) -> Generalised:
    """`helpers` are the sources of other templates that the blocks call."""
    if not name.isidentifier() or name.startswith("_") or keyword.iskeyword(name) or hasattr(builtins, name):
        raise InputError(f"{name!r} can't name a template. Use letters, digits and _, and no name that Python has.")
    module = parse("\n".join(blocks), "The answer's code")
    question = " ".join(question.split())
    try:
        finder = _ParameterFinder(question, module, taken={name})
        body = _returning([node for node in module.body if not _is_star_import(node)])
        function = _function(name, finder, body)
        parts = [*helpers, *(ast.unparse(node) for node in module.body if _is_star_import(node)), ast.unparse(function)]
    except RecursionError:
        raise InputError("The answer's code is nested too deeply.") from None
    template = next(each for each in read_templates("\n\n\n".join(parts) + "\n") if each.name == name)
    return Generalised(template, f"{name}({', '.join(f'{each.name}={each.example}' for each in finder.parameters)})")


def _function(name: str, finder: "_ParameterFinder", body: list[ast.stmt]) -> ast.AST:
    if not finder.parameters:
        raise InputError(
            "The code uses none of the question's numbers in a way that can safely change, so it could answer no "
            "other. Ask again with numbers that can't be taken for parts of the method, or add a file."
        )
    if len(wording := finder.wording()) > MAX_SUMMARY_CHARACTERS - 20:
        raise InputError(
            f"The question is too long for a template: the limit is {MAX_SUMMARY_CHARACTERS:,} characters."
        )
    fixed = f"\n\n    Numbers: {', '.join(finder.fixed())}\n    " if finder.fixed() else ""
    function = ast.parse(f"def {name}({', '.join(each.name for each in finder.parameters)}): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body = [ast.Expr(ast.Constant(f"Answers: {wording}{fixed}")), *body]
    return ast.fix_missing_locations(function)


class _ParameterFinder(ast.NodeTransformer):
    """Rewrites the module in place: first values that the code names, then lists, then numbers in formulas."""

    def __init__(self, question: str, module: ast.Module, taken: set[str]) -> None:
        self._question = question
        self._free = quantities(question)
        self._ambiguity = Ambiguity(self._free, module)
        self._found: list[_Parameter] = []
        names = [node for node in ast.walk(module) if isinstance(node, ast.Name)]
        self._taken = taken | {node.id for node in names}
        self._assignments = Counter(node.id for node in names if isinstance(node.ctx, ast.Store))
        module.body = [statement for statement in module.body if not self._take_named(statement)]
        self.visit(module)

    @property
    def parameters(self) -> list[_Parameter]:
        return sorted(self._found, key=lambda each: each.start)

    def wording(self) -> str:
        text = self._question
        for each in reversed(self.parameters):
            text = f"{text[: each.start]}{{{each.name}}}{text[each.end :]}"
        return text

    def fixed(self) -> list[str]:
        return list(dict.fromkeys(f"{each.value:f}" for each in self._free))

    def _take_named(self, statement: ast.stmt) -> bool:
        """Whether a statement like `years = 30` can give way to a parameter of that name."""
        match statement:
            case ast.Assign([ast.Name(name)], value) if self._assignments[name] == 1:
                if isinstance(value, ast.List | ast.Tuple):
                    return self._take_list(value, name) is not None
                if quantity := self._only(value):
                    self._add(name, [quantity], ast.unparse(value))
                    return True
        return False

    def visit_List(self, node: ast.List | ast.Tuple) -> ast.AST:
        return self._take_list(node, self._new_name("values")) or self.generic_visit(node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        return self._take_inline(node) or self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return self._take_inline(node) or node

    def _take_inline(self, node: ast.expr) -> ast.Name | None:
        number = next(_flattened(node))
        if number is None or self._ambiguity.may_be_constant(number) or not (quantity := self._only(node)):
            return None
        self._add(name := self._new_name("n" if quantity.value == number else "rate"), [quantity], ast.unparse(node))
        return ast.Name(name)

    def _take_list(self, node: ast.List | ast.Tuple, name: str) -> ast.Name | None:
        """A list becomes one parameter if the question has its numbers in a row."""
        numbers = list(_flattened(node))
        if len(numbers) < 2 or None in numbers:
            return None
        for start in range(len(self._free) - len(numbers) + 1):
            run = self._free[start : start + len(numbers)]
            if all(each.value == number for each, number in zip(run, numbers, strict=True)) and self._is_bare(run):
                if not self._ambiguity.allows_list(run, len(node.elts)):
                    return None
                self._add(name, run, ast.unparse(node))
                return ast.Name(name)
        return None

    def _is_bare(self, run: list[Quantity]) -> bool:
        """Whether only punctuation and short words such as "and" lie between the numbers."""
        return not re.search(r"[^\W\d]{4}", self._question[run[0].start : run[-1].end]) and not any(
            run[0].start < each.start < run[-1].end for each in self._found
        )

    def _only(self, node: ast.expr) -> Quantity | None:
        """Where the question gives this number, with the same sign and perhaps as a percentage, if it may change."""
        is_negative = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)
        number = literal(node.operand if isinstance(node, ast.UnaryOp) and is_negative else node)
        for each in self._free:
            if (
                number in each.forms
                and is_negative == (self._start(each) < each.start)
                and self._ambiguity.allows(each)
            ):
                return each if number == each.value else each._replace(end=each.percent_end)
        return None

    def _start(self, quantity: Quantity) -> int:
        """With its minus sign, if it has one."""
        sign = _NEGATIVE.search(self._question, max(0, quantity.start - 2), quantity.start)
        return sign.start() if sign else quantity.start

    def _add(self, name: str, run: list[Quantity], example: str) -> None:
        start = self._start(run[0])
        self._found.append(_Parameter(name, start, run[-1].end, example))
        self._free = [each for each in self._free if not run[0].start <= each.start <= run[-1].start]
        self._taken.add(name)

    def _new_name(self, stem: str) -> str:
        return next(name for number in range(1, len(self._taken) + 2) if (name := f"{stem}{number}") not in self._taken)


def _flattened(node: ast.AST) -> Iterator[Decimal | None]:
    if isinstance(node, ast.List | ast.Tuple):
        for element in node.elts:
            yield from _flattened(element)
    else:
        yield literal(node.operand if isinstance(node, ast.UnaryOp) else node)


def _is_star_import(node: ast.stmt) -> bool:
    """Python allows none inside a function."""
    return isinstance(node, ast.ImportFrom) and (node.names[0].name == "*" or node.module == "__future__")


def _returning(body: list[ast.stmt]) -> list[ast.stmt]:
    """What a block shows last, a function returns."""
    match body[-1:]:
        case [ast.Expr(ast.Call(ast.Name("print"), [value], []))] if not isinstance(value, ast.Starred):
            return [*body[:-1], ast.Return(value)]
        case [ast.Expr(ast.Call(ast.Name("print")))]:
            return body
        case [ast.Expr(value)]:
            return [*body[:-1], ast.Return(value)]
        case [ast.Assign([ast.Name(name), *_]) | ast.AugAssign(ast.Name(name)) | ast.AnnAssign(ast.Name(name))]:
            return [*body, ast.Return(ast.Name(name))]
    return body
