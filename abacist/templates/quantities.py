"""The numbers that a question gives, and where it gives them."""

import re
from decimal import Decimal
from typing import NamedTuple

_NUMBER = re.compile(r"(?<![\d.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<!\w)\.\d+")
_PERCENT = re.compile(r" ?(%|％|per ?cent)")


class Quantity(NamedTuple):
    value: Decimal
    """Without its sign, since a dash may as well be a subtraction."""
    start: int
    end: int
    percent_end: int = 0
    """Where its percent sign ends, if it has one."""

    @property
    def forms(self) -> tuple[Decimal, ...]:
        """How code may write it."""
        return (self.value, self.value / 100) if self.percent_end and self.value else (self.value,)


def quantities(text: str) -> list[Quantity]:
    found = []
    for match in _NUMBER.finditer(text):
        sign = _PERCENT.match(text, match.end())
        found.append(Quantity(Decimal(match[0].replace(",", "")), *match.span(), sign.end() if sign else 0))
    return found
