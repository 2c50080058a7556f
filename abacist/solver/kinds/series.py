"""Taylor polynomials."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.kinds.base import Kind
from abacist.solver.narration import Writer


class TaylorPolynomial(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.taylor:taylor_by_sympy"}

    def read_as(self, writer: Writer) -> str:
        problem = writer.problem
        size = f"{problem.term_count} non-zero terms" if problem.term_count else f"degree {problem.degree}"
        return writer.words(f"Taylor polynomial, to {size}, of ") + writer.problem_as_read()


KIND = TaylorPolynomial()
