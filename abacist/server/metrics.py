"""What `/metrics` tells Prometheus."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from abacist.server.responses import WatchedRoute
from abacist.server.service import Service

_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900)


def registry_of(service: Service) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_ServiceCollector(service))
    ProcessCollector(registry=registry)
    return registry


class CountRequests:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._requests = Counter("abacist_requests", "Requests that ended.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "abacist_request_seconds", "Time to the end of a reply.", ["route"], registry=registry, buckets=_BUCKETS
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.monotonic(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_and_note)
        finally:
            # A route's pattern and never its path, which would show session ids and grow without bound.
            other = "/mcp" if scope["path"] == "/mcp" else "other"
            route = scope["route"].path if isinstance(scope.get("route"), WatchedRoute) else other
            self._requests.labels(route, status).inc()
            self._seconds.labels(route).observe(time.monotonic() - started)


class _ServiceCollector(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        service = self._service
        yield GaugeMetricFamily("abacist_running", "Jobs that are running.", service.work.running)
        yield GaugeMetricFamily("abacist_waiting", "Jobs that wait for their turn.", service.work.waiting)
        yield GaugeMetricFamily("abacist_sessions", "Sandbox sessions that are kept.", len(service.sessions))

        containers = GaugeMetricFamily("abacist_containers", "The sandbox's containers.", labels=["state"])
        sandboxes = (service.sandbox, service.agent.sandbox)
        pools = [sandbox.stats() for sandbox in sandboxes]
        containers.add_metric(["idle"], sum(pool.idle for pool in pools))
        containers.add_metric(["busy"], sum(pool.busy for pool in pools))
        yield containers

        labels = GaugeMetricFamily("abacist_sandbox_info", "The containers' label abacist.sandbox.", labels=["id"])
        for sandbox in sandboxes:
            labels.add_metric([sandbox.id], 1)
        yield labels

        outcomes = CounterMetricFamily("abacist_outcomes", "How jobs ended.", labels=["work", "status"])
        for outcome, count in service.outcomes.items():
            outcomes.add_metric(outcome, count)
        yield outcomes

        tokens = CounterMetricFamily("abacist_tokens", "Tokens of finished questions.", labels=["kind"])
        for kind in ("prompt", "completion"):
            tokens.add_metric([kind], service.tokens[kind])
        yield tokens
