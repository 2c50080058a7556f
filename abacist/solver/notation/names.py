"""Which letters make a function, a name or a product."""

import re
from functools import lru_cache
from pathlib import Path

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
    | {name: name for name in ("factorial", "binomial")}
    | {"cosec": "csc", "tg": "tan", "ctg": "cot", "arctg": "atan"}
)
ROOT_NAMES = {"sqrt": "2", "cbrt": "3", "√": "2", "∛": "3", "∜": "4"}
CONSTANT_NAMES = {"pi": "pi", "π": "pi", "oo": "oo", "inf": "oo", "infty": "oo", "infinity": "oo", "∞": "oo"}
MATRIX_FUNCTIONS = {"det": "det", "tr": "trace", "trace": "trace", "rank": "rank", "transpose": "transpose"}
KEYWORDS = frozenset(["and", "or", "int", "eq", "choose"])
LETTER = "A-Za-zα-ωΑ-Ω"
NAME = rf"(?:\\?(?:{'|'.join(GREEK)})|[{LETTER}])"

# Four letters or more with a vowel make a word. Shorter words must be listed.
_SHORT_WORDS = frozenset(Path(__file__).with_name("short_words.txt").read_text(encoding="utf-8").split())
# These are products where an operator holds them in place, as in v = u + at, and words anywhere else.
_WORDS_OR_PRODUCTS = frozenset("ah am an as at be by eh em ex it my pin pit um us we".split())  # noqa: SIM905
UNITS = frozenset("cm ft gal hr hrs hz kg km kph kw lb lbs mg mi ml mm mph oz sf dp yd yr yrs".split())  # noqa: SIM905
_WHOLE_WORDS_ONLY = {"oo", "inf", "tg", "lg", "mu", "nu", "xi", "eta", "chi", "root"}
_KNOWN = {*FUNCTION_NAMES, *ROOT_NAMES, *CONSTANT_NAMES, *GREEK}
_PART = re.compile("|".join(sorted(_KNOWN - _WHOLE_WORDS_ONLY, key=lambda name: (-len(name), name))) + "|.")
_WORDS_THAT_HOLD_FUNCTIONS = frozenset(
    "cost costs sine sines using since tank tanks secs logs tabs sing sink sins logo expo spin pick pipe pile".split()  # noqa: SIM905
)


def is_known(word: str) -> bool:
    return word in _KNOWN


@lru_cache(maxsize=1024)
def split_letters(run: str, keep_cost: bool = True) -> tuple[str, ...]:
    """`xsinx` is x, sin, x and `nRT` is n, R, T. A word such as `price` stays whole."""
    lowered = run.lower()
    if run in _KNOWN or (len(run) > 1 and (is_short_word(run) or lowered in KEYWORDS)):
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


def is_one_word(run: str) -> bool:
    """Neither a product nor the name of a function. "it's" is a word, but y't is not."""
    if "'" in run:
        return run.index("'") > 1 and looks_like_word(run.partition("'")[0])
    return split_letters(run) == (run,) and run.lower() not in _KNOWN | KEYWORDS


def is_short_word(run: str) -> bool:
    return run.lower() in _SHORT_WORDS and not run.isupper() and run[1:].islower()


def may_be_product(run: str) -> bool:
    """Whether a word could as well be letters that are multiplied."""
    return run in _WORDS_OR_PRODUCTS or (len(run) <= 3 and not run[1:].islower())


def looks_like_word(run: str) -> bool:
    return run.lower() in _SHORT_WORDS or run.lower() in _WORDS_OR_PRODUCTS or run.lower() in UNITS
