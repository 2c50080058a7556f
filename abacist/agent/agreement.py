"""Whether two attempts reached the same answer."""

import math
import re
from decimal import Decimal

from abacist.agent.arithmetic import numbers_in, only_value
from abacist.answers import same_answer
from abacist.answers.equality import matches

SLIP = 0.1

_ASKS_TO_ROUND = re.compile(r"\b(?:nearest|closest)\b|四舍五入|保留整数", re.IGNORECASE)
_ASKS_FOR_DECIMALS = re.compile(
    r"\b(?:nearest|closest) (?:(?:\w+[ -])?(?:tenth|hundredth|thousandth|cent|penny|half)s?\b|\$?0?\.\d)"
    r"|decimal place|小数|[十百千]分位",
    re.IGNORECASE,
)


def agree(a: str, b: str, question: str = "") -> bool:
    """They may round differently, or one may give a share as a percentage."""
    pairs = ((a, b), (b, a), (_share(a), _share(b)), (_share(b), _share(a)))
    may_be_whole = bool(_ASKS_TO_ROUND.search(question) and not _ASKS_FOR_DECIMALS.search(question))
    return same_answer(a, b) or any(_rounds_to(fine, rough, may_be_whole) for fine, rough in pairs)


def is_near(a: str, b: str) -> bool:
    """Whether careless arithmetic could part them."""
    values = ((only_value(x), only_value(y)) for x, y in ((a, b), (_share(a), _share(b))))
    return agree(a, b) or any(x is not None and y is not None and math.isclose(x, y, rel_tol=SLIP) for x, y in values)


def restates(a: str, b: str) -> bool:
    """One value in two forms, as 24.89% and 0.2489, or 1/3 and 0.333. Two close values, as 2.5 and 2.54, stay two."""
    return any((sign in a) != (sign in b) for sign in ("%", "/", "\\", "sqrt", "π", "pi")) and agree(a, b)


def _share(answer: str) -> str:
    if "%" not in answer or only_value(answer) is None or len(numbers := numbers_in(answer)) != 1:
        return answer
    return f"{'-' if re.match(r'[^0-9]*-', answer) else ''}{numbers[0].scaleb(-2):f}"


def _rounds_to(fine: str, rough: str, may_be_whole: bool) -> bool:
    """One digit in common is no agreement, and neither is a short whole number, which may be a count."""
    if only_value(rough) is None or len(numbers := numbers_in(rough)) != 1:
        return False
    _, digits, exponent = numbers[0].as_tuple()
    step = Decimal(1).scaleb(int(exponent))
    return len(digits) >= (2 if step < 1 or may_be_whole else 4) and matches(fine, rough, float(step) * 0.505)
