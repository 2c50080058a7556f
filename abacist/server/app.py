"""Put the routes, the checks and the page together."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route

from abacist.errors import AbacistError
from abacist.server.guard import Guard
from abacist.server.mcp.http import McpEndpoint
from abacist.server.metrics import CountRequests, registry_of
from abacist.server.openai_api import openai_routes
from abacist.server.refusals import RefusedError, too_large
from abacist.server.responses import refusal_response
from abacist.server.routes import own_routes
from abacist.server.service import Service
from abacist.server.training import training_routes


def create_app(service: Service) -> FastAPI:
    settings, registry = service.settings, registry_of(service)
    mcp = McpEndpoint(service)
    app = FastAPIOffline(
        lifespan=lambda _: mcp.running(),
        title="Abacist",
        summary="Answers maths questions by computing instead of guessing.",
        version=version("abacist"),
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    # The guard checks the key. This only describes it, which gives the docs their Authorize button.
    key = [Security(HTTPBearer(auto_error=False))] if settings.key else []
    app.include_router(openai_routes(service), dependencies=key)
    app.include_router(own_routes(service), dependencies=key)
    app.include_router(training_routes(service), dependencies=key)
    app.router.routes += [Route(path, mcp) for path in ("/mcp", "/mcp/")]

    @app.get("/healthz", tags=["Operations"])
    async def health() -> dict[str, str]:
        """Says that the server answers. It needs no key, and tries neither the model nor the sandbox."""
        return {"status": "ok"}

    @app.get("/metrics", tags=["Operations"], response_class=Response, dependencies=key)
    async def metrics() -> Response:
        """Counters and gauges in Prometheus's text format."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    async def refuse(_: Request, error: Exception) -> Response:
        return refusal_response(_refusal(error, settings.max_body_mb))

    for kind in (AbacistError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, refuse)

    # The last one added is the first to see a request.
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=settings.max_body_mb * 2**20)
    app.add_middleware(Guard, settings=settings)
    if settings.origins:
        anything = {"allow_methods": ["*"], "allow_headers": ["*"], "expose_headers": ["Retry-After", "Mcp-Session-Id"]}
        app.add_middleware(CORSMiddleware, allow_origins=settings.origins, **anything)  # type: ignore[arg-type]
    app.add_middleware(CountRequests, registry=registry)
    return app


def _refusal(error: Exception, max_body_mb: int) -> RefusedError:
    match error:
        case AbacistError():
            return RefusedError.of(error)
        case RequestValidationError():
            return _invalid(error)
        case HTTPException(status_code=413):
            return too_large(max_body_mb)
        case HTTPException():
            code = {404: "not_found", 405: "method_not_allowed"}.get(error.status_code, "invalid_input")
            return RefusedError(error.status_code, code, f"{error.detail}.", headers=error.headers)
    return RefusedError(500, "internal_error", "Abacist has a bug. The server's log has the details.")


def _invalid(error: RequestValidationError) -> RefusedError:
    """Of the ways in which a value fails a union, the one that got deepest is what the caller meant."""
    fault = max(error.errors(), key=lambda each: len(each["loc"]))
    if fault["type"] == "json_invalid":
        message = f"The body isn't valid JSON: {fault['ctx']['error']}, at character {fault['loc'][-1]}."
        return RefusedError(400, "invalid_json", message)
    fields = [str(part)[:40] for part in fault["loc"][1:] if isinstance(part, int) or part.isidentifier()]
    param = ".".join(fields) or None
    message = f"{param or 'The body'}: {fault['msg'].removeprefix('Value error, ')}."
    if fault["type"] in ("string_too_long", "too_long"):
        return RefusedError(413, "too_large", message, param)
    return RefusedError(400, "invalid_input", message, param)
