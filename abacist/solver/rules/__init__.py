"""Every rule, one family to a module. Importing a module registers its rules."""

from abacist.solver.rules import (  # noqa: F401
    balancing,
    differentiation,
    exponentials,
    first_order,
    higher_order,
    identities,
    inequalities,
    integration,
    integration_by_substitution,
    integration_of_fractions,
    integration_of_trigonometry,
    logarithms,
    polynomials,
    radicals,
    substitution,
    systems,
    tidying,
    trigonometry,
)
from abacist.solver.rules.base import RULES, Effect, Rule, rules_for

__all__ = ["RULES", "Effect", "Rule", "rules_for"]
