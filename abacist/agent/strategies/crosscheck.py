"""Answer in two ways that don't see each other, and stop if they agree."""

from collections.abc import Generator
from typing import cast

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
    task, attempts = start.task, []
    start.notebook.release()  # An attempt must not wait for a container that its own question holds.
    # Where the two differ, the stronger is right more often. Words can't see into a file.
    stronger, weaker = ("code", "words") if start.notebook.files else ("words", "code")
    plan = [("code", 0), ("words", 0), (stronger, 1), (weaker, 1)][: task.context.settings.samples]
    for way, sample in plan:
        if attempts:
            yield Note(_NOTES[way, sample])
        attempts.append(attempt := start.branch(sample, cast(Way, way)))
        with attempt.notebook:
            yield from _work(attempt, attempts[:-1])
        if attempts[0].candidate.status == "answered" and attempts[0].candidate.answer is None:
            return attempts  # A plot, say, or a question back: there is no value to check.
        groups = grouped(attempts)
        first, second, *_ = [*map(len, groups), 0, 0]
        can_confirm = first - second + len(plan) - len(attempts) >= CONFIRMING_LEAD
        if is_confirmed(groups) or (len(attempts) > 1 and groups and not can_confirm) or task.seconds_left <= 0:
            break
    return sorted(attempts, key=lambda each: _merit(each, groups, stronger), reverse=True)


def _work(attempt: Attempt, others: list[Attempt]) -> Generator[Step, None, None]:
    """Reasoning that reaches a computed answer needs no program to check it."""
    found = yield from attempt.run()
    can_verify = attempt.task.way == "words" and attempt.task.briefing.tools and not found.programs
    if can_verify and attempt.task.seconds_left > 0 and not any(ways_agree(attempt, each) for each in others):
        yield Note(VERIFY.note)
        attempt.reopen(COMPUTE if attempt.notebook.files else VERIFY)  # The question alone lacks a file's numbers.
        yield from attempt.run()


def _merit(attempt: Attempt, groups: list[list[Attempt]], stronger: str) -> tuple[int, ...]:
    """First that of its answer, and then its own among the attempts that gave that answer."""
    group = next((group for group in groups if attempt in group), [])
    ways = {each.task.way for each in group}
    of_answer = len(ways), len(group), any(map(is_shown, group)), stronger in ways
    return *of_answer, is_shown(attempt), attempt.task.way == "code"
