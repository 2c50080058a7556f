"""Answer in two ways that don't see each other, and stop if they agree."""

from collections.abc import Generator

from abacist.agent.agreement import is_near
from abacist.agent.checks import COMPUTE, VERIFY
from abacist.agent.loop import Attempt
from abacist.agent.steps import Note, Step
from abacist.agent.task import Way
from abacist.agent.verdict import CONFIRMING_LEAD, grouped, is_confirmed, is_shown, ways_agree

_NOTES = {
    ("words", 0): "Checking by reasoning it out afresh.",
    ("words", 1): "Not confirmed yet. Reasoning it out once more.",
    ("code", 1): "Not confirmed yet. Trying once more, with code from the start.",
}


def crosscheck(start: Attempt) -> Generator[Step, None, list[Attempt]]:
    task = start.task
    attempts: list[Attempt] = []
    is_consistent: dict[Attempt, bool] = {}
    start.notebook.release()  # An attempt must not wait for a container that its own question holds.
    # Where the two differ, the stronger is right more often. Words can't see into a file.
    stronger: Way = "code" if start.notebook.files else "words"
    weaker: Way = "words" if start.notebook.files else "code"
    plan: list[tuple[Way, int]] = [("code", 0), ("words", 0), (stronger, 1), (weaker, 1)]
    del plan[task.context.settings.samples :]
    for way, sample in plan:
        if attempts:
            yield Note(_NOTES[way, sample])
        attempts.append(attempt := start.branch(sample, way))
        with attempt.notebook:
            is_consistent[attempt] = yield from _work(attempt, attempts[:-1])
        if attempts[0].candidate.status == "answered" and attempts[0].candidate.answer is None:
            return attempts  # A plot, say, or a question back: there is no value to check.
        groups = grouped(attempts)
        first, second, *_ = [*map(len, groups), 0, 0]
        can_confirm = first - second + len(plan) - len(attempts) >= CONFIRMING_LEAD
        if is_confirmed(groups) or (len(attempts) > 1 and groups and not can_confirm) or task.seconds_left <= 0:
            break

    def merit(attempt: Attempt) -> tuple[int, ...]:
        """First that of its answer, and then its own among the attempts that gave that answer."""
        if not (group := next((group for group in groups if attempt in group), None)):
            return ()
        support = len({each.task.way for each in group}), len(group), any(map(is_shown, group))
        trust = max((is_consistent[each], each.task.way == stronger) for each in group)
        return *support, *trust, is_shown(attempt), attempt.task.way == "code"

    return sorted(attempts, key=merit, reverse=True)


def _work(attempt: Attempt, others: list[Attempt]) -> Generator[Step, None, bool]:
    """Reasoning that reaches a computed answer needs no program to check it.

    False if the program is far from the reasoning, since one of the two has then lost its way.
    """
    found = yield from attempt.run()
    can_verify = attempt.task.way == "words" and attempt.task.briefing.tools and not found.programs
    if not can_verify or attempt.task.seconds_left <= 0 or any(ways_agree(attempt, each) for each in others):
        return True
    yield Note(VERIFY.note)
    attempt.reopen(COMPUTE if attempt.notebook.files else VERIFY)  # The question alone lacks a file's numbers.
    checked = yield from attempt.run()
    return is_near(found.answer or "", checked.answer or "")
