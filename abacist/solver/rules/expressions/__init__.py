"""Rules that rewrite an expression as an equal one. `goals` puts them in order for each task."""

from abacist.solver.rules.expressions import goals  # noqa: F401
