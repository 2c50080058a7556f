"""Put questions to agents on a Ray cluster. They send back records, and only the caller writes the run."""

import logging
import math
import os
import queue
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import psutil

from abacist.agent import AgentSettings, Answer
from abacist.agent.importing import anchored
from abacist.errors import AbacistError, MissingExtraError, SetupError
from abacist.eval.evaluator import LocalEvaluator
from abacist.eval.questions import Question
from abacist.eval.records import Record
from abacist.eval.settings import EvalSettings
from abacist.models.endpoint.access import OPENAI, Access
from abacist.models.loading import embedded_name
from abacist.prompts import Prompts
from abacist.sandbox import File, SandboxSettings

log = logging.getLogger(__name__)

RETRIES = 3  # of a question whose worker dies
RESTART_SECONDS = 300
CLOSING_SECONDS = 10


class ClusterEvaluator:
    def __init__(self, settings: EvalSettings, agent: AgentSettings, limits: SandboxSettings) -> None:
        self._ray = ray = _connect(str(settings.ray))
        self._workers: list[Any] = []
        try:
            if not (nodes := sum(node["Alive"] and "CPU" in node["Resources"] for node in ray.nodes())):
                raise SetupError("The Ray cluster has no node with a CPU.")
            count = settings.ray_workers or nodes
            remote = ray.remote(_Worker).options(
                num_cpus=0.01,  # enough to keep off a head node without CPUs
                scheduling_strategy="SPREAD",
                max_restarts=-1,
                max_concurrency=settings.concurrency + 1,
            )
            arguments = (_with_endpoint(agent), limits, settings.concurrency, Prompts(agent.prompts).digest)
            self._workers = [remote.remote(*arguments, math.ceil(count / nodes)) for _ in range(count)]
            log.info("Starting %d Ray workers", count)
            for started in [worker.start.remote() for worker in self._workers]:
                _raise_if_error(ray.get(started))
        except BaseException as error:
            self.close()
            if isinstance(error, ray.exceptions.RayError):
                raise SetupError(f"A Ray worker failed to start. Is Abacist installed on each node? {error}") from None
            raise
        self.concurrency = settings.concurrency * count
        self._free: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for worker in self._workers * settings.concurrency:
            self._free.put(worker)

    def ask(self, question: Question, files: Sequence[File], seed: int) -> Record:
        worker = self._free.get()
        try:
            for _ in range(RETRIES):
                with suppress(self._ray.exceptions.RayActorError):
                    return _raise_if_error(self._ray.get(worker.ask.remote(question, files, seed)))
                self._wait_for_restart(worker)
            return _raise_if_error(self._ray.get(worker.ask.remote(question, files, seed)))
        except self._ray.exceptions.RayError as error:
            return Record.of(question, Answer("error", error=f"The Ray worker failed: {error}"))
        finally:
            self._free.put(worker)

    def close(self) -> None:
        with suppress(self._ray.exceptions.RayError):
            self._ray.get([worker.close.remote() for worker in self._workers], timeout=CLOSING_SECONDS)
        self._ray.shutdown()

    def _wait_for_restart(self, worker: Any) -> None:
        """Ray's own retries would all be spent before it has noticed that a node is gone."""
        deadline = time.monotonic() + RESTART_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            with suppress(self._ray.exceptions.RayActorError):
                _raise_if_error(self._ray.get(worker.start.remote(), timeout=left))
                return
            time.sleep(1)


class _Worker:
    """Has its own model and sandboxes. It returns Abacist's errors, since Ray would wrap raised ones in its own."""

    def __init__(
        self, agent: AgentSettings, limits: SandboxSettings, concurrency: int, prompt_hash: str, sharers: int
    ) -> None:
        # Ray has set this to 1, from the sliver of a CPU that the worker reserves. PyTorch and llama.cpp heed it.
        cores = agent.threads or max(_node_cores() // sharers, 1)
        os.environ["OMP_NUM_THREADS"] = str(cores)
        agent = agent.model_copy(update={"threads": cores})
        self._arguments, self._prompt_hash = (agent, limits, concurrency), prompt_hash
        self._evaluator: LocalEvaluator | None = None
        self._starting = threading.Lock()

    def start(self) -> AbacistError | None:
        try:
            self._started()
        except AbacistError as error:
            return error
        return None

    def ask(self, question: Question, files: Sequence[File], seed: int) -> Record | AbacistError:
        try:
            return self._started().ask(question, files, seed)
        except AbacistError as error:
            return error

    def close(self) -> None:
        if self._evaluator:
            self._evaluator.close()

    def _started(self) -> LocalEvaluator:
        """On demand, since a worker that Ray has restarted may get a question before a call of `start`."""
        with self._starting:
            if not self._evaluator:
                if Prompts(self._arguments[0].prompts).digest != self._prompt_hash:
                    raise SetupError("A Ray node has other prompts. Give each the same Abacist and --prompts folder.")
                self._evaluator = LocalEvaluator(*self._arguments)
            return self._evaluator


@contextmanager
def private_cluster() -> Iterator[None]:
    """A Ray cluster that is started inside this listens on loopback and contacts no other host."""
    with mock.patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"):
        _import_ray()
        # The second variable means "loopback only" on any system, but is read just once, at import.
        # Without a dashboard, all that Ray's API server does is ask cloud metadata addresses where it is running.
        # It does so even with usage statistics off, and no option stops it.
        with (
            mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
            mock.patch("ray._private.services.start_api_server", return_value=(None, None)),
        ):
            yield


def _connect(address: str) -> Any:
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address == "local":
            with private_cluster():
                ray = _import_ray()
                # Finding a TPU would lead to a metadata address too.
                ray.init("local", include_dashboard=False, object_store_memory=100 << 20, resources={"TPU": 0}, **quiet)
        else:
            ray = _import_ray()
            if (parts := urlsplit(address if "//" in address else f"//{address}")).port:
                # Ray itself would try a dead address for minutes.
                socket.create_connection((parts.hostname, parts.port), timeout=10).close()
            ray.init(address, **quiet)
    except AbacistError:
        raise
    except Exception as error:  # Ray raises plain Exception when a node is slow to start
        raise SetupError(f"Can't use the Ray cluster at {address}: {error}") from None
    return ray


def _node_cores() -> int:
    """As many as Ray was given on this node, and no more than are physical."""
    ray = _import_ray()
    here = next(node for node in ray.nodes() if node["NodeID"] == ray.get_runtime_context().get_node_id())
    given = int(here["Resources"].get("CPU", 1))
    return min(given, psutil.cpu_count(logical=False) or given)


def _import_ray() -> Any:
    try:
        import ray
    except ImportError:
        raise MissingExtraError("ray", "--ray") from None
    return ray


def _with_endpoint(agent: AgentSettings) -> AgentSettings:
    """Workers have neither this process's environment nor its working folder."""
    model = agent.model
    if model and model.startswith("local:") and (path := Path(model.removeprefix("local:"))).exists():
        model = f"local:{path.resolve()}"
    settled: dict[str, Any] = {
        "model": model,
        "prompts": agent.prompts and agent.prompts.resolve(),
        "router_weights": agent.router_weights and agent.router_weights.resolve(),
        "tools": ",".join(anchored(name) for name in agent.tools.split(",")),
        "scorer": anchored(agent.scorer),
    }
    if embedded_name(agent) is None:
        address = agent.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI
        settled |= {"base_url": address, "extra_headers": Access.of(agent).headers}  # with the key, if it may be sent
    return agent.model_copy(update=settled)


def _raise_if_error(outcome: Any) -> Any:
    if isinstance(outcome, AbacistError):
        raise outcome
    return outcome
