"""Make sure in the sandbox that a template works, before it is kept."""

import ast
import re
from collections.abc import Iterable, Sequence

from abacist.errors import InputError
from abacist.sandbox import Result, Sandbox
from abacist.sandbox.runner.prelude import MODULES
from abacist.templates import Template
from abacist.templates.generalising import generalise
from abacist.templates.template import parse

_DOCTEST = """
import doctest
test = doctest.DocTestParser().get_doctest({name}.__doc__, dict(globals()), "{name}", None, 0)
runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
assert not runner.run(test).failed, "An example in its docstring comes out otherwise."
"""
_SEED = "import random, numpy; random.seed(0); numpy.random.seed(0)"


def check_examples(template: Template, sandbox: Sandbox) -> None:
    result = _run(sandbox, [template.source, _DOCTEST.format(name=template.name)])
    if result.status != "ok":
        raise InputError(f"The template {template.name} fails: {_cause(result)}\n{result.stdout[-1000:]}".strip())


def template_from(
    name: str, question: str, blocks: Sequence[str], sandbox: Sandbox, others: Iterable[Template] = ()
) -> Template:
    """Of an answer's code, which may call the `others`. Given the first numbers, it must do what the code did."""
    if not blocks:
        raise InputError("That answer ran no Python, so there is no method to keep.")
    called = set(re.findall(r"(\w+)\s*\(", "\n".join(blocks)))
    if name in called:
        raise InputError(f"The answer's code calls something named {name}. Choose another name.")
    helpers = list(dict.fromkeys(other.source for other in others if other.name in called))
    blocks = [*_prelude("\n".join(blocks)), *blocks]
    before = _run(sandbox, [_SEED, *helpers, "\n".join(blocks)])
    if before.status != "ok":
        raise InputError(
            f"The code needs something besides the question, such as a file or a variable: {_cause(before)}"
        )
    made = generalise(name, question, blocks, helpers)
    after = _run(sandbox, [_SEED, made.template.source, _shown_as_in(before, made.example)])
    if after.status != "ok" or _shown(after) != _shown(before):
        cause = "It showed something else." if after.status == "ok" else _cause(after)
        raise InputError(f"As a function, the code doesn't give the same result. {cause}")
    return made.template


def _prelude(code: str) -> list[str]:
    """What the model's session supplied, a template must make itself: a later variable could take the name."""
    nodes = list(ast.walk(parse(code, "The answer's code")))
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    bound |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    free = {node.id for node in nodes if isinstance(node, ast.Name)} - bound
    lines = [f"import {module} as {name}" for name, module in MODULES.items() if name in free]
    # In code with no SymPy, it is more likely a variable from an earlier question.
    return lines + ["import sympy\nx = sympy.Symbol('x')"] * ("x" in free and "sympy" in code)


def _shown_as_in(original: Result, call: str) -> str:
    if original.value:
        return call
    if original.assigned and not original.stdout:
        return f"{original.assigned.partition(' = ')[0]} = {call}"
    if original.assigned:
        return f"{call};"
    return f"shown = {call}\nif shown is not None: print(shown)"


def _shown(result: Result) -> tuple[str, str | None]:
    return result.stdout, result.value or (None if result.stdout else result.assigned)


def _run(sandbox: Sandbox, blocks: Iterable[str]) -> Result:
    """The result of the last block, or of the first that fails."""
    with sandbox.session() as session:
        for block in blocks:
            if (result := session.run(block)).status != "ok":
                break
    return result


def _cause(result: Result) -> str:
    return result.stderr.strip().rpartition("\n")[2].removeprefix("AssertionError: ")
