"""Answer in two ways that don't see each other, and stop if they agree."""

from collections.abc import Generator

from abacist.agent.agreement import is_near
from abacist.agent.checks import COMPUTE, VERIFY
from abacist.agent.loop import Attempt
from abacist.agent.steps import Note, Step
from abacist.agent.task import Way
from abacist.agent.verdict import grouped, is_confirmed, is_shown, ways_agree

_NOTES = {
    ("words", 0): "Checking by working it out afresh.",
    ("words", 1): "Not confirmed yet. Working it out afresh once more.",
    ("code", 1): "Not confirmed yet. Trying the first way once more.",
}


def crosscheck(start: Attempt) -> Generator[Step, None, list[Attempt]]:
    task = start.task
    attempts: list[Attempt] = []
    trust: dict[Attempt, tuple[bool, ...]] = {}
    start.notebook.release()  # An attempt must not wait for a container that its own question holds.
    # Where the two differ, the stronger is right more often. Words can't see into a file, and are weak in Chinese.
    stronger: Way = "code" if start.notebook.files or task.language == "chinese" else "words"
    weaker: Way = "words" if stronger == "code" else "code"
    plan: list[tuple[Way, int]] = [("code", 0), ("words", 0), (stronger, 1), (weaker, 1)]
    for way, sample in plan[: task.context.settings.samples]:
        if attempts:
            yield Note(_NOTES[way, sample])
        attempts.append(attempt := start.branch(sample, way))
        with attempt.notebook:
            is_consistent = yield from _work(attempt, attempts[:-1])
        trust[attempt] = is_consistent and attempt.candidate.status == "answered", sample == 0, way == stronger
        if attempts[0].candidate.status == "answered" and attempts[0].candidate.answer is None:
            return attempts  # A plot, say, or a question back: there is no value to check.
        if is_confirmed(groups := grouped(attempts)) or task.seconds_left <= 0:
            break

    def merit(attempt: Attempt) -> tuple[int, ...]:
        """First that of its answer, and then its own among the attempts that gave that answer."""
        if not (group := next((group for group in groups if attempt in group), None)):
            return ()
        is_founded = bool(task.choices) or any(map(is_shown, group))
        support = len({each.task.way for each in group}), len(group), is_founded
        return *support, *max(trust[each] for each in group), is_shown(attempt), attempt.task.way == "code"

    return sorted(attempts, key=merit, reverse=True)


def _work(attempt: Attempt, others: list[Attempt]) -> Generator[Step, None, bool]:
    """Reasoning that reaches a computed answer, or one of the choices, needs no program to check it.

    False if the program is far from the reasoning, since one of the two has then lost its way.
    """
    task = attempt.task
    found = yield from attempt.run()
    can_verify = task.way == "words" and task.briefing.tools and not (found.programs or task.choices)
    if not can_verify or task.seconds_left <= 0 or any(ways_agree(attempt, each) for each in others):
        return True
    yield Note(VERIFY.note)
    attempt.reopen(COMPUTE if attempt.notebook.files else VERIFY)  # The question alone lacks a file's numbers.
    checked = yield from attempt.run()
    return is_near(found.answer or "", checked.answer or "")
