"""Exact work on expression trees. None of it is a step by itself: the rules are made from it."""
