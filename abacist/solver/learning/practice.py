"""Problems to learn from, made up from the grammar in templates.toml."""

import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from abacist.errors import InputError
from abacist.solver.algebra.normal import expand
from abacist.solver.interpreting import read_problem
from abacist.solver.notation.parser import parse_expression
from abacist.solver.notation.printing import show

_RANGES = {"#": [*range(-9, 0), *range(1, 10)], "@": [*range(2, 10)], "?": [1, 2, 3]}
_NAMED = {"a": "#", "b": "#", "c": "#", "p": "@", "q": "@", "r": "@", "k": "?"}
_SHARES = {
    "integral": 5,
    "ode": 2,
    "quadratic": 2,
    "trigonometric": 2,
    "linear_system": 1.5,
    "derivative": 0.6,
    "limit": 2,
}
# An expression seldom offers a choice of move, so there is little to learn from many of them.
_SHARES |= dict.fromkeys(["evaluate", "simplify", "expand", "factor"], 0.3)


@cache
def _grammar() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("templates.toml").read_text(encoding="utf-8"))


def families() -> list[str]:
    return list(_grammar()["families"])


def practice_problems(seed: int | str, among: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """Families and problem texts, without end."""
    rng = random.Random(seed)
    names = list(among) or families()
    while True:
        (family,) = rng.choices(names, [_SHARES.get(name, 1) for name in names])
        try:
            text = _filled(rng.choice(_grammar()["families"][family]), rng)
            read_problem(text)
        except (InputError, ArithmeticError):  # such as a denominator that came out as zero
            continue
        yield family, text


def _filled(template: str, rng: random.Random) -> str:
    parts = _grammar()["parts"]
    while (text := re.sub(r"<([a-z]+)>", lambda match: rng.choice(parts[match[1]]), template)) != template:
        template = text
    named = {name: rng.choice(_RANGES[kind]) for name, kind in _NAMED.items()}
    text = re.sub(r"\[\[(.*?)\]\]", lambda match: "[[" + re.sub(r"\$[abc]", r"(\g<0>)", match[1]) + "]]", text)
    text = re.sub(r"\$(.)|[#@?]", lambda m: str(named[m[1]] if m[1] else rng.choice(_RANGES[m[0]])), text)
    text = re.sub(r"\^(\d)(?=[a-z])", r"^\1 ", text)
    text = re.sub(r"\[\[(.*?)\]\]", lambda match: show(expand(parse_expression(match[1]))), text)
    text = re.sub(r"(?<![\d.^_/])1(?=[a-z(])|\^1(?![\d./])", "", text)
    return text.replace("+ -", "- ").replace("- -", "+ ")
