"""Every rule, one family to a module. Each module here is imported, which registers its rules."""

import pkgutil
from importlib import import_module

from abacist.solver.rules.base import RULES, Effect, Rule, rules_for

__all__ = ["RULES", "Effect", "Rule", "rules_for"]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
