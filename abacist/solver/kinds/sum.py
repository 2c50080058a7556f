"""Finite sums and the sums of series."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.kinds.base import Kind


class Summation(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.sums:sum_by_sympy"}


KIND = Summation()
