"""Sample several answers, and take the commonest."""

from collections.abc import Generator

from abacist.agent.loop import Attempt
from abacist.agent.steps import Note, Step, Votes
from abacist.agent.strategies.together import together
from abacist.answers import same_answer


def vote(start: Attempt) -> Generator[Step, None, Attempt]:
    task = start.task
    start.notebook.release()  # A sample must not wait for a container that its own question holds.
    finished: list[Attempt] = []
    groups: list[list[Attempt]] = []
    while wanted := _could_settle([len(group) for group in groups], task.context.settings.samples - len(finished)):
        wave = [start.branch(sample) for sample in range(len(finished), len(finished) + wanted)]
        for steps, attempt in zip(together(Attempt.run, wave), wave, strict=True):
            finished.append(attempt)
            yield Note(f"Sample {len(finished)}")
            yield from steps
            _join_group(groups, attempt)
        if task.seconds_left <= 0:
            break

    most = max(map(len, groups), default=0)
    leaders = [group for group in groups if len(group) == most] or [finished]
    tally = {str(group[0].candidate.answer): len(group) for group in sorted(groups, key=len, reverse=True)}
    yield Votes(tally, len(finished), most / len(finished))
    if len(leaders) == 1:
        return leaders[0][0]
    return max(
        (attempt for group in leaders for attempt in group), key=lambda each: task.context.scorer(each.candidate)
    )


def _could_settle(counts: list[int], left: int) -> int:
    """The fewest further samples that could put the lead out of reach. Zero if it already is."""
    first, second, *_ = [*sorted(counts, reverse=True), 0, 0]
    return min(left, max(0, (second + left - first) // 2 + 1))


def _join_group(groups: list[list[Attempt]], attempt: Attempt) -> None:
    if (answer := attempt.candidate.answer) is None:
        return
    for group in groups:
        if same_answer(answer, group[0].candidate.answer or ""):
            group.append(attempt)
            return
    groups.append([attempt])
