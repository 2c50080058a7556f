"""Sample several answers, and take the commonest."""

from collections.abc import Generator

from abacist.agent.loop import Attempt
from abacist.agent.steps import Note, Step, Votes
from abacist.agent.strategies.together import together
from abacist.agent.verdict import grouped


def vote(start: Attempt) -> Generator[Step, None, list[Attempt]]:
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
        groups = grouped(finished)
        if task.seconds_left <= 0:
            break

    most = max(map(len, groups), default=0)
    leaders = [group for group in groups if len(group) == most] or [finished]
    tally = {str(group[0].candidate.answer): len(group) for group in groups}
    yield Votes(tally, len(finished), most / len(finished))
    tied = [attempt for group in leaders for attempt in group]
    best = tied[0] if len(leaders) == 1 else max(tied, key=lambda each: task.context.scorer(each.candidate))
    return sorted(finished, key=lambda each: each is not best)


def _could_settle(counts: list[int], left: int) -> int:
    """The fewest further samples that could put the lead out of reach. Zero if it already is."""
    first, second, *_ = [*sorted(counts, reverse=True), 0, 0]
    return min(left, max(0, (second + left - first) // 2 + 1))
