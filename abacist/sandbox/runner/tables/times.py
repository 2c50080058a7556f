"""Times of day, and lengths of time."""

from __future__ import annotations

import re

_CLOCK = re.compile(
    r"(?:(?P<before>[上下]午) ?)?(?P<hour>\d\d?)[:时時点](?:(?P<minute>[0-5]\d|\d(?=分))"
    r"(?:[:分](?P<second>[0-5]\d(?:\.\d+)?)秒?|分)?|(?<!:))\s?(?P<after>[ap]m)?",
    re.IGNORECASE,
)
_WITH_COLONS = re.compile(r"(?:(\d+) ?(?:d|days?),? )?(\d+):([0-5]\d(?:\.\d+$)?)(?::([0-5]\d(?:\.\d+)?))?")
_UNITS = ("d|days?|天", "h|hrs?|hours?|个?小[时時]|[时時]間?", "m|mins?|minutes?|分[钟鐘]?", "s|secs?|seconds?|秒钟?")
_IN_WORDS = re.compile("".join(rf"(?:(\d{{1,9}}(?:\.\d+)?) ?(?:{unit}),? ?)?" for unit in _UNITS))
_MAX_CHARACTERS = 60


def read_time(text: str) -> str | None:
    """`HH:MM:SS`, with any fraction after it."""
    if not (match := _CLOCK.fullmatch(text)):
        return None
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    if (half := match["before"] or match["after"]) and hour <= 12:
        hour = hour % 12 + 12 * (half.lower() in ("pm", "下午"))
    return f"{hour:02}:{minute:02}:{match['second'] or '00'}" if hour < 24 else None


def read_hours(text: str, short_is_minutes: bool = False) -> float | None:
    """From `55:20:00`, `2 days, 7:20:00` or `1h 30m`. With `short_is_minutes`, `3:45` is minutes and seconds."""
    length = text.removeprefix("-")
    if not 0 < len(length) <= _MAX_CHARACTERS:
        return None
    if not (match := _WITH_COLONS.fullmatch(length) or _IN_WORDS.fullmatch(length)):
        return None
    days, hours, minutes, seconds = map(float, match.groups(0))
    total = ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    return total / (216_000 if short_is_minutes and text.count(":") == 1 else 3600) * (-1 if text[0] == "-" else 1)
