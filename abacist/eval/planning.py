"""Describe the run that a command asks for, and fit it to the run that its folder already holds."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

from abacist.agent import AgentSettings
from abacist.agent.scorers import find_scorer
from abacist.agent.tools import Toolbox
from abacist.errors import InputError
from abacist.eval.datasets import Dataset
from abacist.eval.grading import source_hash
from abacist.eval.manifest import Manifest, Prices
from abacist.eval.settings import EvalSettings
from abacist.eval.store import Run
from abacist.models.loading import embedded_name, model_name
from abacist.models.settings import SAMPLING_TEMPERATURE
from abacist.prompts import Prompts
from abacist.sandbox import SandboxSettings
from abacist.templates.template import built_in
from abacist.wolfram import Wolfram

log = logging.getLogger(__name__)

# These are recorded in another form, or don't bear on the answers, so a run may be resumed with others.
_INCIDENTAL = {"model", "base_url", "prompts", "encoding", "threads", "pool_size", "pool_wait"}


def settled(agent: AgentSettings, repeats: int) -> AgentSettings:
    """With the defaults that depend on the model filled in, so that the run records them."""
    is_embedded, temperature = embedded_name(agent) is not None, agent.temperature
    if repeats > 1 and temperature is None and is_embedded:
        temperature = SAMPLING_TEMPERATURE  # or it would take its likeliest words each time
    if repeats > 1 and temperature == 0:
        log.warning("At temperature 0, a question's repeats will hardly differ.")
    return agent.model_copy(update={"temperature": temperature, "strategy": agent.strategy_for(is_embedded)})


def describe(dataset: Dataset, settings: EvalSettings, agent: AgentSettings, limits: SandboxSettings) -> Manifest:
    chosen = settings.model_dump(include={"split", "subject", "limit", "sample_seed"})
    chosen |= {"wolfram": Wolfram.from_environment() is not None}
    for group in (agent, limits):
        chosen |= group.model_dump(mode="json", exclude=_INCIDENTAL)
    hashes = {
        "tools": Toolbox(agent.tools).fingerprint,
        "scorer": source_hash(find_scorer(agent.scorer)) if ":" in agent.scorer else "",
        "router_weights": _file_hash(agent.router_weights),
    }
    return Manifest(
        abacist=version("abacist"),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        dataset=dataset.name,
        questions=dataset.size,
        repeats=settings.repeats,
        data_hash=dataset.digest,
        model=model_name(agent) or _served_model(agent),
        endpoint=_endpoint(agent),
        prompt_hash=_prompt_hash(agent),
        file_hashes={name: digest for name, digest in hashes.items() if digest},
        settings=chosen,
        prices=_prices(settings),
    )


def continued(run: Run, wanted: Manifest, digest_at: Callable[[int | None], str], own_prompts: bool) -> Manifest:
    """The manifest of `run` once it has grown to `wanted`. `digest_at` gives the questions' hash at a `--limit`."""
    old, notes = run.manifest, list(run.manifest.notes)
    if old.repeats == 1 < wanted.repeats and old.settings.get("temperature") is None and wanted.endpoint is None:
        old = old.model_copy(update={"settings": old.settings | {"temperature": SAMPLING_TEMPERATURE}})
        notes.append(f"{_count(run)} first answers were written at temperature 0, before the run had repeats.")
    defaults = {
        name: each.default for kind in (AgentSettings, SandboxSettings) for name, each in kind.model_fields.items()
    }
    faults = old.differences(wanted, json.loads(json.dumps(defaults, default=str)))
    if old.prompt_hash != wanted.prompt_hash and (own_prompts or not old.has_first_prompts):
        faults.append("the prompts have changed")
    elif old.prompt_hash != wanted.prompt_hash:
        notes.append(f"{_count(run)} answers are from an earlier release, whose built-in prompts were different.")
    limit = old.settings.get("limit")
    if wanted.repeats < old.repeats:
        faults.append(f"repeats was {old.repeats}, not {wanted.repeats}, and a run can only grow")
    if not faults and old.data_hash != wanted.data_hash:
        if digest_at(limit) != old.data_hash:
            faults.append("the questions have changed")
        elif wanted.questions < old.questions:
            faults.append(f"limit was {limit}, not {wanted.settings['limit']}, and a run can only grow")
    if faults:
        raise InputError(f"{run.folder} holds a run with other settings: {'; '.join(faults)}. Choose another --out.")
    if old.endpoint != wanted.endpoint:
        log.warning("This run began at %s. Make sure that the same model is served here.", old.endpoint)
    kept = {"created": old.created, "grading": old.grading, "prices": wanted.prices or old.prices, "notes": notes}
    return wanted.model_copy(update=kept)


def default_folder(manifest: Manifest) -> Path:
    """The same command finds the same folder, and so resumes."""
    identity = json.dumps(manifest.model_dump(exclude={"abacist", "created", "prices"}), sort_keys=True)
    model = manifest.model.rstrip("/").rpartition("/")[2]
    words = f"{manifest.dataset[:40]}-{model[:40]}-{manifest.settings['mode']}-{manifest.settings['strategy']}"
    return Path("runs", re.sub(r"[^\w.-]+", "-", words) + "-" + hashlib.sha256(identity.encode()).hexdigest()[:6])


def _count(run: Run) -> int:
    return sum(not record.is_error for record in run.records())


def _file_hash(path: Path | None) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path and path.is_file() else ""


def _prices(settings: EvalSettings) -> Prices | None:
    read, written, cached = settings.input_price, settings.output_price, settings.cached_price
    if read is None and written is None and cached is None:
        return None
    if read is None or written is None:
        raise InputError("A cost needs both --input-price and --output-price.")
    return Prices(input=read, output=written, cached=read if cached is None else cached)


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
