"""Answer in two ways that don't see each other, and stop if they agree."""

import itertools
from collections.abc import Generator

from abacist.agent.agreement import agree
from abacist.agent.checks import VERIFY
from abacist.agent.loop import Attempt
from abacist.agent.steps import Note, Step
from abacist.agent.task import WAYS
from abacist.agent.verdict import CONFIRMING_LEAD, doubt, grouped, is_confirmed

MOST_ATTEMPTS = 4

_NOTES = {"code": "Trying once more, with code from the start.", "words": "Checking by reasoning it out afresh."}


def crosscheck(start: Attempt) -> Generator[Step, None, list[Attempt]]:
    task, attempts = start.task, []
    start.notebook.release()  # An attempt must not wait for a container that its own question holds.
    most = min(task.context.settings.samples, MOST_ATTEMPTS)
    for number, way in zip(range(most), itertools.cycle(WAYS)):
        if number:
            yield Note(_NOTES[way])
        attempts.append(attempt := start.branch(number // len(WAYS), way))
        with attempt.notebook:
            yield from _work(attempt, [str(group[0].candidate.answer) for group in grouped(attempts[:-1])])
        if attempts[0].candidate.status == "answered" and attempts[0].candidate.answer is None:
            return attempts  # A plot, say, or a question back: there is no value to check.
        groups = grouped(attempts)
        first, second, *_ = [*map(len, groups), 0, 0]
        can_confirm = first - second + most - len(attempts) >= CONFIRMING_LEAD
        if is_confirmed(groups) or (number and groups and not can_confirm) or task.seconds_left <= 0:
            break

    def merit(attempt: Attempt) -> tuple[int, bool, bool, bool]:
        support = next((len(group) for group in groups if attempt in group), 0)
        # Where the two ways differ, the one that reasoned first is right more often.
        preferred = attempt.task.way == ("code" if support > 1 else "words")
        return support, bool(attempt.candidate.outputs), doubt(attempt) is None, preferred

    return sorted(attempts, key=merit, reverse=True)


def _work(attempt: Attempt, others: list[str]) -> Generator[Step, None, None]:
    """Reasoning that reaches a computed answer needs no program to check it."""
    found = yield from attempt.run()
    can_verify = attempt.task.way == "words" and attempt.task.briefing.tools and not found.programs
    if can_verify and attempt.task.seconds_left > 0 and not any(agree(found.answer or "", each) for each in others):
        yield Note(VERIFY.note)
        attempt.reopen(VERIFY)
        yield from attempt.run()
