"""Find the final answer in a reply, and decide whether two answers are equal."""

from abacist.answers.boxes import last_box
from abacist.answers.equality import same_answer
from abacist.answers.finding import final_answer
from abacist.answers.grading import Grade, grade

__all__ = ["Grade", "final_answer", "grade", "last_box", "same_answer"]
