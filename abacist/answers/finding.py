"""Find the final answer in a reply."""

import re


def last_box(text: str) -> str | None:
    start = text.rfind("\\boxed{")
    depth = 0
    for end in range(start + 6, len(text)) if start >= 0 else ():
        depth += {"{": 1, "}": -1}.get(text[end], 0)
        if depth == 0:
            return text[start + 7 : end].strip() or None
    return None


def final_answer(text: str) -> str | None:
    stated = re.findall(r"(?:answer is|Answer:|####) *(.+?)\.?$", text, re.MULTILINE)
    answer = last_box(text) or (stated[-1] if stated else None)
    return answer and re.sub(r"\\text\{([^{}]*)\}", r"\1", answer).replace("\\%", "%").replace("\\$", "$").strip()
