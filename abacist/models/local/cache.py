"""Converted weights and read prompts on disk."""

from abacist.storage import Cache

WEIGHTS = Cache("weights", 12 * 2**30)
PREFIXES = Cache("prefixes", 2**30)
