"""Abacist's own routes: questions, code, equations and sessions."""

import asyncio

from fastapi import APIRouter, Request, Response

from abacist.server import schemas
from abacist.server.responses import Events, Json, WatchedRoute, event
from abacist.server.service import Service
from abacist.solver import Solution


def own_routes(service: Service) -> APIRouter:
    router = APIRouter(route_class=WatchedRoute, responses=schemas.REFUSALS, tags=["Abacist"])

    @router.post("/ask", response_model=schemas.Answer, responses=schemas.OR_EVENTS)
    async def ask(body: schemas.Question, request: Request) -> Response:
        """Answer a question. As events, each step is named by its kind, and the last is the `answer`."""
        templates = await asyncio.to_thread(body.read_templates)
        history, choices = [turn.model_dump() for turn in body.history], {"mode", "route", "strategy"}
        conversation = service.conversation(history, body.read_files(), templates, **body.model_dump(include=choices))
        stream = conversation.stream(body.question, last=True)
        if body.stream or request.headers.get("accept", "").startswith("text/event-stream"):
            steps = service.follow(stream)
            return await Events.start(event({"kind": step.kind} | step.to_dict(), step.kind) async for step in steps)
        return Json((await service.answer(stream)).to_dict())

    @router.post("/exec", response_model=schemas.Result)
    async def run_code(body: schemas.LoneBlock) -> Response:
        """Run Python in a fresh sandbox session. An error, a timeout or a memory kill is told in `status`."""
        return Json((await service.run(body.code, body.read_files())).to_dict())

    @router.post("/solve", response_model=Solution)
    async def solve(body: schemas.Equations) -> Response:
        """Solve equations, inequalities or a calculus problem in checked steps, with no language model."""
        options = body.model_dump(include={"unknowns", "domain", "variable", "tree"})
        return Json((await service.solve(body.problem, **options)).to_dict())

    @router.post("/sessions", status_code=201)
    async def open_session(body: schemas.WithFiles | None = None) -> schemas.Session:
        """Open a sandbox session whose variables and files last between calls."""
        return schemas.Session(id=service.sessions.open(body.read_files() if body else ()), ttl=service.sessions.ttl)

    @router.post("/sessions/{id}/exec", response_model=schemas.Result)
    async def run_code_in_session(id: str, body: schemas.Block) -> Response:
        """Run Python in a session, after any block that was sent to it earlier."""
        with service.sessions.using(id) as session:
            return Json((await service.run_in(session, body.code)).to_dict())

    @router.delete("/sessions/{id}", status_code=204)
    async def delete_session(id: str) -> None:
        """Stop the session's running block, and free its container."""
        await service.sessions.close(id)

    return router
