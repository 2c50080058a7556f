"""Run an evaluation, or go on with one."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from abacist.agent import AgentSettings
from abacist.agent.importing import import_named
from abacist.errors import InputError
from abacist.eval.datasets import Dataset, Questions, load_dataset
from abacist.eval.evaluator import Evaluator, LocalEvaluator
from abacist.eval.grading import Grader, chosen_grading, graded
from abacist.eval.manifest import Grading, Manifest
from abacist.eval.planning import continued, default_folder, describe, settled
from abacist.eval.questions import Question
from abacist.eval.records import Record
from abacist.eval.settings import EvalSettings
from abacist.eval.store import Run, Writer, writing
from abacist.eval.summary import Summary
from abacist.sandbox import File, SandboxSettings
from abacist.threads import Relay

log = logging.getLogger(__name__)

MAX_ERRORS_IN_A_ROW = 100
SEED_STEP = 1_000_003  # between repeats: far more than a strategy's samples, or the seeds that people try

Watcher = Callable[[Summary, int], None]
Job = tuple[Question, int]  # with the number of its repeat


def evaluate(dataset: Questions, *, grader: Grader | str | None = None, **settings: Any) -> Run:
    """As `abacist eval`, whose options are the keywords. `dataset` is a name, a path, or rows as dictionaries.

    `grader` takes a `Record`, and says whether it is right. Several threads call it at once.
    """
    settings = {"backend" if name == "sandbox" else name: value for name, value in settings.items()}
    for_run, for_limits = (
        {name: settings.pop(name) for name in kind.model_fields if name in settings}
        for kind in (EvalSettings, SandboxSettings)
    )
    chosen = (EvalSettings(**for_run), AgentSettings(**settings), SandboxSettings(**for_limits))
    return run_evaluation(dataset, *chosen, grader=grader if callable(grader) else find_grader(grader))[0]


def run_evaluation(
    source: Questions,
    settings: EvalSettings,
    agent: AgentSettings,
    limits: SandboxSettings,
    watch: Watcher = lambda *_: None,
    grader: Grader | None = None,
) -> tuple[Run, Summary]:
    """Ask what the run's folder has no answer for. `watch` gets the totals so far and the number of answers wanted."""
    source = source if isinstance(source, str | Path) else list(source)
    grader = grader or find_grader(settings.grader)
    settings, agent = _with_sample_seed(settings), settled(agent, settings.repeats)
    dataset = load_dataset(source, settings, agent.encoding)
    manifest = describe(dataset, settings, agent, limits)

    def digest_at(limit: int | None) -> str:
        return load_dataset(source, settings.model_copy(update={"limit": limit}), agent.encoding).digest

    with writing(settings.out or default_folder(manifest), manifest) as writer:
        if writer.run.manifest is not manifest:
            manifest = continued(writer.run, manifest, digest_at, own_prompts=bool(agent.prompts))
        kept = manifest.grading if settings.out else Grading()  # without --out, the command says all
        grading = chosen_grading(kept, settings.tolerance, settings.strict, grader)
        if grading != manifest.grading:
            _regrade(writer, grading, grader)
        writer.drop_unfinished()
        summary, finished = Summary(manifest.repeats, prices=manifest.prices), set()
        for record in writer.run.records():
            summary.add(record)
            finished.add(record.key)
        _describe_again(writer, manifest.model_copy(update={"grading": grading}), summary.n < manifest.answers)
        left = manifest.answers - summary.n
        if left <= 0 or not _is_affordable(summary, settings.max_cost):
            return writer.run, summary
        log.info("Asking for %d of %d answers, into %s", left, manifest.answers, writer.run.folder)
        with closing(_evaluator(settings, agent, limits)) as evaluator:
            answer = partial(_answer, evaluator, agent, partial(graded, grading=grading, grader=grader))

            def has_room(running: int) -> bool:
                return running < evaluator.concurrency and _is_affordable(summary, settings.max_cost, running)

            watch(summary, manifest.answers)
            for record in _saved(_answer_all(answer, _jobs(dataset, manifest.repeats, finished), has_room), writer):
                summary.add(record)
                watch(summary, manifest.answers)
        return writer.run, summary


def grade_again(
    folder: Path, tolerance: float | None = None, strict: bool | None = None, grader: Grader | None = None
) -> Run:
    """Judge a run's stored answers again."""
    with writing(folder) as writer:
        _regrade(writer, chosen_grading(writer.run.manifest.grading, tolerance, strict, grader), grader)
        return writer.run


def find_grader(name: str | None) -> Grader | None:
    return import_named(name, "grader") if name else None


def _with_sample_seed(settings: EvalSettings) -> EvalSettings:
    """A run that is continued keeps its own sample."""
    if settings.sample_seed is not None:
        return settings
    begun = Run.open(settings.out).manifest.settings if settings.out and Run.has_results(settings.out) else {}
    return settings.model_copy(update={"sample_seed": begun.get("sample_seed", 0)})


def _regrade(writer: Writer, grading: Grading, grader: Grader | None) -> None:
    writer.rewrite(graded(record, grading, grader) for record in writer.run.records())
    if grading != writer.run.manifest.grading:
        writer.describe(writer.run.manifest.model_copy(update={"grading": grading}))


def _describe_again(writer: Writer, manifest: Manifest, has_more_to_ask: bool) -> None:
    """A finished run stays described by the prompts and the release that made it."""
    old = writer.run.manifest
    if not has_more_to_ask:
        manifest = old.model_copy(update={"prices": manifest.prices})
    for note in manifest.notes[len(old.notes) :]:
        log.warning("%s For a figure to publish, start again with another --out.", note)
    if manifest != old:
        writer.describe(manifest)


def _is_affordable(summary: Summary, max_cost: float | None, running: int = 0) -> bool:
    """Answers under way count at the mean cost so far. Until that is known, one is asked at a time."""
    if max_cost is None:
        return True
    if summary.has_unpriced:
        raise InputError("--max-cost needs --input-price and --output-price, since this model tells no cost.")
    if summary.cost is None or not summary.tokens:
        return not running
    return summary.cost * (1 + running / max(summary.graded - summary.no_model * summary.repeats, 1)) < max_cost


def _evaluator(settings: EvalSettings, agent: AgentSettings, limits: SandboxSettings) -> Evaluator:
    if not settings.ray:
        return LocalEvaluator(agent, limits, settings.concurrency)
    from abacist.eval.cluster import ClusterEvaluator

    return ClusterEvaluator(settings, agent, limits)


def _jobs(dataset: Dataset, repeats: int, finished: set[tuple[str, int]]) -> Iterator[Job]:
    """Every question once before any twice, so that a run which stops early has covered them evenly."""
    for repeat in range(repeats):
        yield from ((question, repeat) for question in dataset.questions() if (question.id, repeat) not in finished)


def _answer(
    evaluator: Evaluator, agent: AgentSettings, grade: Callable[[Record], Record], question: Question, repeat: int
) -> Record:
    files = [File.read(path, agent.encoding) for path in question.files]
    record = evaluator.ask(question, files, (agent.seed + repeat * SEED_STEP) % 2**31)
    return grade(record.model_copy(update={"repeat": repeat}))


def _answer_all(
    answer: Callable[[Question, int], Record], jobs: Iterator[Job], has_room: Callable[[int], bool]
) -> Iterator[Record]:
    """Records as they finish. A question starts only when another's record has been taken, so a crash loses few."""
    relay: Relay[Record] = Relay()

    def fill(running: int) -> int:
        while has_room(running) and (job := next(jobs, None)):
            relay.start(partial(itertools.starmap, answer, [job]))
            running += 1
        return running

    running = fill(0)
    for record in relay.follow():
        yield record
        running = fill(running - 1)


def _saved(records: Iterable[Record], writer: Writer) -> Iterator[Record]:
    errors_in_a_row = 0
    for record in records:
        writer.append(record)
        yield record
        errors_in_a_row = errors_in_a_row + 1 if record.is_error else 0
        if errors_in_a_row == MAX_ERRORS_IN_A_ROW:
            log.warning("Stopping, since %d questions in a row have failed.", errors_in_a_row)
            return
