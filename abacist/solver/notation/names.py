"""Which letters make a function, a name or a product."""

import re
from functools import lru_cache

from abacist.solver.tree import HYPERBOLIC, INVERSE_HYPERBOLIC, INVERSE_TRIG, TRIG

GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi omega".split(),  # noqa: SIM905
        "αβγδεζηθκλμνξρστφχψω",
        strict=True,
    )
)
FUNCTION_NAMES = (
    {name: name for name in TRIG | HYPERBOLIC | INVERSE_HYPERBOLIC | {"ln", "log", "lg", "exp", "abs", "root"}}
    | {"arc" + name[1:]: name for name in INVERSE_TRIG | INVERSE_HYPERBOLIC}
    | {"ar" + name[1:]: name for name in INVERSE_HYPERBOLIC}
    | {name: name for name in INVERSE_TRIG}
    | {"cosec": "csc", "tg": "tan", "ctg": "cot", "arctg": "atan"}
)
ROOT_NAMES = {"sqrt": "2", "cbrt": "3", "√": "2", "∛": "3", "∜": "4"}
CONSTANT_NAMES = {"pi": "pi", "π": "pi", "oo": "oo", "inf": "oo", "infty": "oo", "infinity": "oo", "∞": "oo"}
KEYWORDS = frozenset(["and", "or", "from", "to", "integrate", "int", "eq"])

# Short words that are far likelier to be prose than products.
_WORDS = frozenset(
    "the is of if in it are was has how for not but you can be do so we my me no on as all any its who why let get "  # noqa: SIM905
    "she her his one two ten six per max min lim mod gcd lcm sum det sgn hi hey yes".split()
)
_WHOLE_WORDS_ONLY = {"oo", "inf", "tg", "lg", "mu", "nu", "xi", "eta", "chi", "root"}
_KNOWN = {*FUNCTION_NAMES, *ROOT_NAMES, *CONSTANT_NAMES, *GREEK}
_PART = re.compile("|".join(sorted(_KNOWN - _WHOLE_WORDS_ONLY, key=lambda name: (-len(name), name))) + "|.")
_WORDS_THAT_HOLD_FUNCTIONS = frozenset(["cost", "costs", "sine", "using", "since", "tank", "secs", "logs", "tabs"])


def is_known(word: str) -> bool:
    return word in _KNOWN


@lru_cache(maxsize=1024)
def split_letters(run: str, keep_cost: bool = True) -> tuple[str, ...]:
    """`xsinx` is x, sin, x and `nRT` is n, R, T. A word such as `price` stays whole."""
    lowered = run.lower()
    if run in _KNOWN or (len(run) > 1 and (lowered in _WORDS or lowered in KEYWORDS)):
        return (run,)
    if lowered in _KNOWN and lowered not in GREEK and run != "PI":
        return (lowered,)
    if lowered in _WORDS_THAT_HOLD_FUNCTIONS and (keep_cost or lowered != "cost"):
        return (run,)
    parts = tuple(_PART.findall(run))
    loose = "".join(part if len(part) == 1 else " " for part in parts)
    limit = 3 if " " in loose else 4
    is_word = any(len(piece) >= limit and re.search("[aeiou]", piece) for piece in loose.split())
    is_formula = re.search("[a-z][A-Z]", run) or (list(run) == sorted(set(run)) and run.startswith("ab"))
    return (run,) if is_word and not is_formula else parts


def is_word(name: str) -> bool:
    return len(name) > 1 and name.isalpha() and name.lower() not in GREEK


def is_prose(name: str) -> bool:
    return name.lower() in _WORDS
