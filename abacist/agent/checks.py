"""Reasons to send a final reply back. Each check gives a retry, or nothing if the reply may stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from abacist.agent.arithmetic import (
    has_long_number,
    is_precise,
    looks_guessed,
    moves_the_point,
    numbers_in,
    strays_from,
)
from abacist.agent.doubts import impossibility
from abacist.agent.draft import Draft
from abacist.agent.steps import Text
from abacist.agent.tails import side_missed
from abacist.agent.tools.built_in import CodeTool
from abacist.answers import last_box
from abacist.models.tags import opening_tag


@dataclass(frozen=True)
class Retry:
    prompt: str
    note: str
    """What the user is told."""
    prefill: str = ""
    times: int = 1
    cause: str = ""
    after_result: str = ""
    """How the reply to the code's result should begin."""


_BLOCK, BOX = opening_tag(CodeTool.spec), "\\boxed{"
INSIST = Retry("insist", "Code mode: asking for code.", _BLOCK, times=2)
COMPUTE = Retry("compute", "That answer rests on arithmetic done in the head. Asking to compute it.", _BLOCK)
VERIFY = Retry("verify", "Asking for a program that checks it.", f"{_BLOCK}# Given\n", after_result=BOX)
DRAW = Retry("draw", "No plot was drawn. Asking for it.", _BLOCK)
CHOOSE = Retry("choose", "The reply picks none of the choices. Asking for the closest.", BOX)
FINISH = Retry("finish", "The reply has no final answer. Asking for one.", BOX)
REREAD = Retry("reread", "That is not what the code gave. Asking to read the result again.")
SINGLE_OUT = Retry("single_out", "The reply boxes several values. Asking which is the answer.", BOX)


def code_was_run(draft: Draft) -> Retry | None:
    return INSIST if draft.lacks_code else None


def plot_was_drawn(draft: Draft) -> Retry | None:
    is_due = draft.task.briefing.tools and draft.wants_only_a_plot and not (draft.task.choices or draft.needs_no_value)
    return DRAW if is_due else None


def answer_was_computed(draft: Draft) -> Retry | None:
    task, route = draft.task, draft.task.briefing.choice
    if task.context.settings.mode != "auto" or draft.needs_no_value:
        return None
    if draft.work.outputs:
        guessed = strays_from(last_box(draft.prose) or "", draft.sources)
    elif not route and draft.choice:
        guessed = has_long_number(task.question)  # The choices are check enough on small sums.
    elif draft.work.programs or route:
        guessed = bool(draft.work.programs) or route != "text"
    else:  # The way in words is compared with the other before it is asked for code.
        guessed = task.way == "code" and looks_guessed(task.question, draft.prose, draft.sources)
    return COMPUTE if guessed else None


def result_was_read(draft: Draft) -> Retry | None:
    """A small model may box what it had guessed before the code ran, or an example's answer."""
    box = last_box(draft.prose)
    if not (box and draft.work.outputs) or draft.task.choices or draft.needs_no_value:
        return None
    if moves_the_point(box, result := draft.work.outputs[-1].strip()):
        return replace(REREAD, cause=result)
    said = [step.text for step in draft.work.steps if isinstance(step, Text) and step.text != draft.prose]
    guessed_before = any(last_box(text) == box for text in said) and strays_from(box, draft.work.outputs, digits=1)
    return REREAD if guessed_before or draft.copies_an_example else None


def side_was_asked_for(draft: Draft) -> Retry | None:
    code = draft.work.code
    if not (code and draft.answer) or strays_from(draft.answer, draft.work.outputs[-1:], digits=1):
        return None
    if not (side := side_missed(draft.task.question, code[-1])):
        return None
    return Retry("other_side", "That is the chance of the opposite event. Asking again.", _BLOCK, cause=side)


def choice_was_picked(draft: Draft) -> Retry | None:
    return CHOOSE if draft.task.choices and not draft.choice else None


def answer_was_given(draft: Draft) -> Retry | None:
    if not draft.prose:
        return FINISH
    if draft.needs_no_value or draft.boxes or not draft.work.programs:
        return None
    # With no box, the answer is read from the words, and "83 boxes hold 1,000 eggs" would give 1,000.
    found = set(numbers_in(draft.prose)).difference(numbers_in(draft.task.question))
    is_plain = draft.answer and len(found) <= 1 and not strays_from(draft.answer, draft.work.outputs, digits=1)
    return None if is_plain else FINISH


def answer_is_one(draft: Draft) -> Retry | None:
    return SINGLE_OUT if len(draft.boxes) > 1 and not (draft.task.choices or draft.needs_no_value) else None


def answer_is_possible(draft: Draft) -> Retry | None:
    if not (cause := impossibility(draft.task.question, draft.answer or "")):
        return None
    return Retry("impossible", f"That can't be right: {cause}. Asking again.", cause=cause)


CHECKS: tuple[Callable[[Draft], Retry | None], ...] = (
    code_was_run,
    plot_was_drawn,
    result_was_read,
    answer_was_computed,
    choice_was_picked,
    answer_was_given,
    answer_is_one,
    answer_is_possible,
    side_was_asked_for,
)


def first_retry(draft: Draft, earlier: Sequence[Retry]) -> Retry | None:
    retries = filter(None, (check(draft) for check in CHECKS))
    return next((retry for retry in retries if earlier.count(retry) < retry.times), None)


def refusal(draft: Draft, forced: bool = False) -> str | None:
    """Why the answer is set aside, now that there will be no retry. No answer is better than one made up."""
    if (answer := draft.answer) is None:
        return None
    if draft.lacks_code and not forced:
        return "The model wrote no code, so its answer doesn't count in code mode."
    if (forced or draft.work.programs) and draft.copies_an_example:
        return "That is the answer to an example in the prompt, so it is set aside."
    if cause := impossibility(draft.task.question, answer):
        return f"That answer is set aside, since {cause}."
    unfounded = draft.work.programs and (forced or not draft.work.outputs)
    if unfounded and is_precise(answer) and strays_from(answer, draft.sources, digits=1):
        return "That answer could not be computed, so it is set aside."
    return None
