"""Tell a model's thinking from its reply, whichever tags it is written in."""

import re

_WORDS = r"(?:seed:|mm:)?(?:(?i:think(?:ing)?)|thought|reasoning)"
OPENING = re.compile(
    rf"<{_WORDS}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>thought"
    r"|<\|channel\|>analysis<\|message\|>"
)
CLOSING = re.compile(
    rf"</{_WORDS}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
    r"|<\|channel\|>final<\|message\|>"
)


def closes_unopened(text: str) -> bool:
    """Some chat templates supply the opening tag themselves."""
    closing = CLOSING.search(text)
    return bool(closing and not OPENING.search(text, 0, closing.start()))


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking, and the rest. A token limit may have taken the closing tag."""
    text = f"<think>{text}" if closes_unopened(text) else text
    thoughts, spoken, position = [], [], 0
    while opening := OPENING.search(text, position):
        before, closing = text[position : opening.start()], CLOSING.search(text, opening.end())
        if not closing and before.rpartition("\n")[2].strip() and re.match(r"[`'\"]| tags?\b", text[opening.end() :]):
            break  # Only a mention.
        end, position = closing.span() if closing else (len(text), len(text))
        thoughts.append(OPENING.sub("", text[opening.end() : end]).strip())
        spoken.append(before)
    return "\n".join(thoughts).strip(), "".join([*spoken, text[position:]]).lstrip()
