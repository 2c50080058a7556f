"""Tell when a model has begun to say one thing over and over, which it would do until its tokens ran out."""

SHORTEST_LOOP = 500
WINDOW = 6000
_TIMES = 3
_PROBE = 100


def is_looping(text: str) -> bool:
    """Whether it ends in a passage with words in it, said at least three times in a row."""
    if len(text) < SHORTEST_LOOP:
        return False
    period = len(text) - _PROBE - text.rfind(text[-_PROBE:], 0, -1)
    passage = text[-period:]
    times = max(_TIMES, SHORTEST_LOOP // period + 1)
    return any(map(str.isalpha, passage)) and text.endswith(passage * times)
