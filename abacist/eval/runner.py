"""Run an evaluation, or go on with one."""

import hashlib
import itertools
import json
import logging
import os
import queue
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

from abacist.agent import AgentSettings
from abacist.eval.datasets import Dataset, load_dataset
from abacist.eval.examiner import Examiner, LocalExaminer
from abacist.eval.questions import Question
from abacist.eval.records import Record
from abacist.eval.settings import EvalSettings
from abacist.eval.store import Manifest, Run, Writer, writing
from abacist.eval.summary import Summary
from abacist.models.loading import embedded_name, model_name
from abacist.prompts import Prompts
from abacist.sandbox import SandboxSettings
from abacist.templates.template import built_in
from abacist.wolfram import Wolfram

log = logging.getLogger(__name__)

MAX_ERRORS_IN_A_ROW = 100

# These are recorded in another form, or don't bear on the answers, so a run may be resumed with others.
_INCIDENTAL = {"model", "base_url", "prompts", "threads", "pool_size", "pool_wait"}

Watcher = Callable[[Summary, int], None]


def evaluate(
    name: str, settings: EvalSettings, agent: AgentSettings, limits: SandboxSettings, watch: Watcher = lambda *_: None
) -> tuple[Run, Summary]:
    """Ask what the run's folder has no answer for. `watch` gets the totals so far and the number of questions."""
    seed = agent.seed if settings.sample_seed is None else settings.sample_seed
    dataset = load_dataset(name, settings, seed)
    manifest = _describe(dataset, settings, agent, limits, seed)
    with writing(settings.out or _default_folder(manifest), manifest) as writer:
        writer.drop_unfinished()
        summary, finished = Summary(), set()
        for record in writer.run.records():
            summary.add(record)
            finished.add(record.id)
        if summary.n < dataset.size:
            log.info("Asking %d of %d questions, into %s", dataset.size - summary.n, dataset.size, writer.run.folder)
            with closing(_examiner(settings, agent, limits)) as examiner:
                watch(summary, dataset.size)
                waiting = (question for question in dataset.questions() if question.id not in finished)
                for record in _saved(_examine_all(examiner, waiting), writer):
                    summary.add(record)
                    watch(summary, dataset.size)
        return writer.run, summary


def grade_again(folder: Path) -> Run:
    """Judge a run's stored answers with this release's grader."""
    with writing(folder) as writer:
        writer.rewrite(record.graded() for record in writer.run.records())
        return writer.run


def _examiner(settings: EvalSettings, agent: AgentSettings, limits: SandboxSettings) -> Examiner:
    if not settings.ray:
        return LocalExaminer(agent, limits, settings.concurrency)
    from abacist.eval.cluster import ClusterExaminer

    return ClusterExaminer(settings, agent, limits)


def _examine_all(examiner: Examiner, questions: Iterator[Question]) -> Iterator[Record]:
    """Records as they finish. A question starts only when another's record has been taken, so a crash loses few."""
    outcomes: queue.SimpleQueue[Record | BaseException] = queue.SimpleQueue()

    def examine(question: Question) -> None:
        try:
            outcomes.put(examiner.examine(question))
        except BaseException as error:
            outcomes.put(error)

    def start(count: int) -> int:
        # Daemons, unlike a pool's threads, don't hold up the exit after a bad key or Ctrl-C.
        threads = [threading.Thread(target=examine, args=(q,), daemon=True) for q in itertools.islice(questions, count)]
        for thread in threads:
            thread.start()
        return len(threads)

    running = start(examiner.concurrency)
    while running:
        if isinstance(outcome := outcomes.get(), BaseException):
            raise outcome
        yield outcome
        running += start(1) - 1


def _saved(records: Iterator[Record], writer: Writer) -> Iterator[Record]:
    errors_in_a_row = 0
    for record in records:
        writer.append(record)
        yield record
        errors_in_a_row = errors_in_a_row + 1 if record.is_error else 0
        if errors_in_a_row == MAX_ERRORS_IN_A_ROW:
            log.warning("Stopping, since %d questions in a row have failed.", errors_in_a_row)
            return


def _describe(
    dataset: Dataset, settings: EvalSettings, agent: AgentSettings, limits: SandboxSettings, seed: int
) -> Manifest:
    chosen = {"split": settings.split, "subject": settings.subject, "limit": settings.limit, "sample_seed": seed}
    chosen |= {"wolfram": Wolfram.from_environment() is not None}
    for group in (agent, limits):
        chosen |= group.model_dump(mode="json", exclude=_INCIDENTAL)
    return Manifest(
        abacist=version("abacist"),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        dataset=dataset.name,
        questions=dataset.size,
        data_hash=dataset.digest,
        model=model_name(agent) or _served_model(agent),
        endpoint=_endpoint(agent),
        prompt_hash=_prompt_hash(agent),
        settings=chosen,
    )


def _prompt_hash(agent: AgentSettings) -> str:
    """Templates count as prompts, since the model reads them too."""
    offered = built_in() if agent.templates and agent.mode != "text" else ()
    return hashlib.sha256(f"{Prompts(agent.prompts).digest}{offered}".encode()).hexdigest()


def _served_model(agent: AgentSettings) -> str:
    from abacist.models.endpoint import Endpoint

    with closing(Endpoint(agent)) as endpoint:
        return endpoint.name


def _endpoint(agent: AgentSettings) -> str | None:
    """Only the host, since the rest of an address may hold a key."""
    if embedded_name(agent) is not None:
        return None
    address = agent.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com"
    try:
        return urlsplit(address).netloc.rpartition("@")[2]
    except ValueError:
        return None  # the model says what is wrong with it


def _default_folder(manifest: Manifest) -> Path:
    """The same command finds the same folder, and so resumes."""
    identity = json.dumps(manifest.model_dump(exclude={"abacist", "created"}), sort_keys=True)
    model = manifest.model.rstrip("/").rpartition("/")[2]
    words = f"{manifest.dataset[:40]}-{model[:40]}-{manifest.settings['mode']}-{manifest.settings['strategy']}"
    return Path("runs", re.sub(r"[^\w.-]+", "-", words) + "-" + hashlib.sha256(identity.encode()).hexdigest()[:6])
