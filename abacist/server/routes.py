"""Abacist's own routes: questions, code, equations and sessions."""

from fastapi import APIRouter, Request, Response

from abacist.server import schemas
from abacist.server.responses import Events, Json, WatchedRoute, event
from abacist.server.service import Service
from abacist.solver import CheckedWorking, Solution
from abacist.threads import run_async


def own_routes(service: Service) -> APIRouter:
    router = APIRouter(route_class=WatchedRoute, responses=schemas.REFUSALS, tags=["Abacist"])

    @router.post("/ask", response_model=schemas.Answer, responses=schemas.OR_EVENTS)
    async def ask(body: schemas.Question, request: Request) -> Response:
        """Answer a question. As events, each step is named by its kind, and the last is the `answer`."""
        templates = await run_async(lambda _: body.read_templates())
        history, choices = [turn.model_dump() for turn in body.history], {"mode", "route", "strategy"}
        files = body.read_files(service.encoding)
        conversation = service.conversation(history, files, templates, **body.model_dump(include=choices))
        stream = conversation.stream(body.question, last=True)
        if body.stream or request.headers.get("accept", "").startswith("text/event-stream"):
            steps = service.follow(stream)
            return await Events.start(event({"kind": step.kind} | step.to_dict(), step.kind) async for step in steps)
        return Json((await service.answer(stream)).to_dict())

    @router.post("/exec", response_model=schemas.Result)
    async def run_code(body: schemas.LoneBlock) -> Response:
        """Run Python in a fresh sandbox session. An error, a timeout or a memory kill is told in `status`."""
        return Json((await service.run(body.code, body.read_files(service.encoding))).to_dict())

    @router.post("/solve", response_model=Solution)
    async def solve(body: schemas.Equations) -> Response:
        """Work a problem of algebra, calculus or matrices in checked steps, with no language model.

        An instruction picks the task: solve, evaluate, simplify, expand, factor, divide, partial fractions, logarithms,
        domain, inverse, critical points, derivative, integral, limit, sum, convergence, Taylor polynomial, matrices.
        """
        options = body.model_dump(include={"unknowns", "domain", "variable", "tree"})
        return Json((await service.solve(body.problem, **options)).to_dict())

    @router.post("/check", response_model=CheckedWorking)
    async def check(body: schemas.Working) -> Response:
        """Find the first line of a student's working that doesn't follow, with no language model."""
        return Json((await service.check(body.working)).to_dict())

    @router.post("/sessions", status_code=201)
    async def open_session(body: schemas.WithFiles | None = None) -> schemas.Session:
        """Open a sandbox session whose variables and files last between calls."""
        files = body.read_files(service.encoding) if body else ()
        return schemas.Session(id=service.sessions.open(files), ttl=service.sessions.ttl)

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
