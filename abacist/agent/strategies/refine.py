"""Draft, criticise, revise; keep a revision only if it scores at least as well."""

from collections.abc import Generator

from abacist.agent.loop import Attempt
from abacist.agent.steps import Critique, Note, Step


def refine(start: Attempt) -> Generator[Step, None, list[Attempt]]:
    task, best = start.task, start
    with start.notebook:
        yield from start.run()
    sample = 0
    for _ in range(task.context.settings.rounds):
        if task.seconds_left <= 0:
            break
        revision = best.revision(sample)
        critique = revision.aside("critique", tokens=max(task.context.max_tokens // 8, 200))
        yield Critique(critique)
        revision.tell("revise")
        with revision.notebook:
            revised = yield from revision.run()
        if task.context.scorer(revised) >= task.context.scorer(best.candidate):
            best = revision
            yield Note("Keeping the revision.")
        else:
            sample += 1  # The likeliest words would only bring the same revision again.
            yield Note("The revision scores lower, so the earlier answer stands.")
    return [best]
