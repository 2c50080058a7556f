"""Find the final answer in a reply, and decide whether two answers are equal."""

from abacist.answers.finding import final_answer, last_box


def same_answer(a: str, b: str) -> bool:
    return "".join(a.lower().split()).replace(",", "") == "".join(b.lower().split()).replace(",", "")


__all__ = ["final_answer", "last_box", "same_answer"]
