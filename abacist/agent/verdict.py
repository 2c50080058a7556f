"""How far an answer can be trusted, from the attempts that were made at it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from abacist.agent.agreement import agree
from abacist.agent.arithmetic import strays_from
from abacist.agent.doubts import unused_numbers
from abacist.agent.loop import Attempt
from abacist.agent.scorers import Candidate
from abacist.agent.steps import Alternative, Verdict

CONFIRMING_LEAD = 2

_PLAIN_CALLS = {"print", "round", "range", "len", "float", "int", "str", "list", "format", "symbols"}


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict | None = None
    reason: str = ""
    alternatives: tuple[Alternative, ...] = ()


def ways_agree(one: Attempt, other: Attempt) -> bool:
    ours, theirs = one.candidate.answer, other.candidate.answer
    return bool(ours and theirs and agree(ours, theirs, one.task.question))


def grouped(attempts: Sequence[Attempt]) -> list[list[Attempt]]:
    """Those with an answer, by equal answers, with the largest group first."""
    groups: list[list[Attempt]] = []
    for attempt in attempts:
        if attempt.candidate.answer is None:
            continue
        # With every member, since 2.5 agrees with both 2.46 and 2.54.
        alike = (each for each in groups if all(ways_agree(attempt, other) for other in each))
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        group.append(attempt)
    return sorted(groups, key=len, reverse=True)


def is_confirmed(groups: Sequence[Sequence[Attempt]]) -> bool:
    """Samples of one way share its misreadings, so they can't confirm each other."""
    finished = [attempt for attempt in groups[0] if attempt.candidate.status == "answered"] if groups else []
    rivals = len(groups[1]) if len(groups) > 1 else 0
    return len({attempt.task.way for attempt in finished}) > 1 and len(finished) - rivals >= CONFIRMING_LEAD


def judge(attempts: Sequence[Attempt]) -> Judgement:
    """Of the first attempt, which is the one that was chosen."""
    if (best := attempts[0]).candidate.answer is None:
        return Judgement()
    groups = sorted(grouped(attempts), key=lambda group: best not in group)
    support, total = len(groups[0]), sum(map(len, groups))
    alternatives = tuple(
        Alternative(str(group[0].candidate.answer), len(group), _where_they_part(best.candidate, group[0].candidate))
        for group in groups[1:]
    )
    if is_confirmed(groups):
        how_many = f"{support} of {total}" if alternatives else str(support)
        return Judgement("confirmed", f"{how_many} independent ways agree", alternatives)
    if alternatives:
        return Judgement("disputed", f"{support} of {total} attempts gave this answer", alternatives)
    usual = "only samples of one way agree" if support > 1 else "worked out in one way only"
    return Judgement("unconfirmed", doubt(best) or usual)


def is_shown(attempt: Attempt) -> bool:
    """Whether its answer was computed: a tool's result holds it."""
    outputs, earlier = attempt.candidate.outputs, [message.content for message in attempt.transcript.history]
    return bool(outputs) and not strays_from(attempt.candidate.answer or "", [*outputs, *earlier], digits=1)


def doubt(attempt: Attempt) -> str | None:
    candidate = attempt.candidate
    if candidate.status == "budget":
        return "the budget ran out before the work was finished"
    if not candidate.outputs:
        return "nothing was computed"
    if not is_shown(attempt):
        return "no result shows this answer"
    if not attempt.task.choices and (unused := unused_numbers(candidate.question, candidate.programs)):
        return f"no code used the question's {_listed(unused)}"
    return None


def _where_they_part(best: Candidate, other: Candidate) -> str:
    """Told of the other attempt."""
    if not (best.programs and other.programs):
        return "it was computed, and the answer above was not" if other.programs else "it was reasoned without code"
    ours, theirs = (unused_numbers(best.question, each.programs) for each in (best, other))
    if left_out := [number for number in theirs if number not in ours]:
        return f"its code leaves out the question's {_listed(left_out)}"
    if also := [number for number in ours if number not in theirs]:
        return f"its code also uses the question's {_listed(also)}"
    calls, our_calls = _calls(other), _calls(best)
    if different := [name for name in calls if name not in our_calls]:
        instead = [name for name in our_calls if name not in calls]
        return f"it calls {_listed(different)}" + (f", and not {_listed(instead)}" if instead else "")
    our_lines = _lines(best)
    steps = [line for line in _lines(other) if line not in our_lines and re.search(r"[-+*/]", line)]
    return f"it computes {steps[-1][:120]}" if steps else "it takes another value from the same results"


def _lines(candidate: Candidate) -> list[str]:
    return [line.partition("#")[0].strip() for program in candidate.programs for line in program.splitlines()]


def _calls(candidate: Candidate) -> list[str]:
    names = re.findall(r"([A-Za-z_]\w*)\(", "\n".join(_lines(candidate)))
    return [name for name in dict.fromkeys(names) if name not in _PLAIN_CALLS]


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items[:3]))
