"""Reasons to send a final reply back. Each check gives a retry, or nothing if the reply may stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from abacist.agent.arithmetic import has_long_number, looks_guessed, strays_from
from abacist.agent.multiple_choice import picks_from
from abacist.agent.task import Task
from abacist.agent.tools import Observation
from abacist.agent.tools.built_in import CodeTool
from abacist.answers import final_answer, last_box
from abacist.models import Message
from abacist.models.tags import opening_tag


@dataclass(frozen=True)
class Draft:
    """A reply that calls no tool, and the work before it."""

    task: Task
    prose: str
    observed: Sequence[Observation]
    ran_code: bool
    history: Sequence[Message]


@dataclass(frozen=True)
class Retry:
    prompt: str
    note: str
    """What the user is told."""
    prefill: str = ""
    times: int = 1


_BLOCK = opening_tag(CodeTool.spec)
INSIST = Retry("insist", "Code mode: asking for code.", _BLOCK, times=2)
COMPUTE = Retry("compute", "That answer rests on arithmetic done in the head. Asking to compute it.", _BLOCK)
CHOOSE = Retry("choose", "The reply picks none of the choices. Asking for the closest.", "\\boxed{")
FINISH = Retry("finish", "The reply has no final answer. Asking for one.")


def code_was_run(draft: Draft) -> Retry | None:
    return INSIST if draft.task.context.settings.mode == "code" and not draft.ran_code else None


def answer_was_computed(draft: Draft) -> Retry | None:
    return COMPUTE if draft.task.context.settings.mode == "auto" and _guessed(draft) else None


def choice_was_picked(draft: Draft) -> Retry | None:
    return CHOOSE if draft.task.choices and not picks_from(draft.task.choices, draft.prose) else None


def answer_was_given(draft: Draft) -> Retry | None:
    return FINISH if not draft.prose or (draft.observed and final_answer(draft.prose) is None) else None


CHECKS: tuple[Callable[[Draft], Retry | None], ...] = (
    code_was_run,
    answer_was_computed,
    choice_was_picked,
    answer_was_given,
)


def first_retry(draft: Draft, earlier: Sequence[Retry]) -> Retry | None:
    retries = filter(None, (check(draft) for check in CHECKS))
    return next((retry for retry in retries if earlier.count(retry) < retry.times), None)


def _guessed(draft: Draft) -> bool:
    task, route = draft.task, draft.task.briefing.choice
    results = [seen.text for seen in draft.observed if not seen.fault]
    earlier = [message.content for message in draft.history]
    if results:
        return strays_from(last_box(draft.prose) or "", [*results, *earlier, task.question])
    if not route and picks_from(task.choices, draft.prose):
        return has_long_number(task.question)  # The choices are check enough on small sums.
    if draft.observed or route:
        return bool(draft.observed) or route != "text"
    return looks_guessed(task.question, draft.prose, earlier)
