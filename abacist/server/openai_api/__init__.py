"""OpenAI's Chat Completions and Responses APIs, with the whole agent standing in for a model."""

import time
from typing import Any

from fastapi import APIRouter, Response

from abacist.server import schemas
from abacist.server.openai_api.chat_completions import Completion
from abacist.server.openai_api.chat_request import MODEL, ChatRequest
from abacist.server.openai_api.model_response import ModelResponse
from abacist.server.openai_api.response_request import ResponseRequest
from abacist.server.refusals import RefusedError
from abacist.server.responses import Events, Json, WatchedRoute
from abacist.server.service import Service


def openai_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1", route_class=WatchedRoute, responses=schemas.REFUSALS, tags=["OpenAI"])
    card = {"id": MODEL, "object": "model", "created": int(time.time()), "owned_by": "abacist"}

    @router.get("/models")
    async def list_models() -> dict[str, Any]:
        return {"object": "list", "data": [card]}

    @router.get("/models/{model}")
    async def get_model(model: str) -> dict[str, Any]:
        if model != MODEL:
            raise RefusedError(404, "model_not_found", f"The only model here is `{MODEL}`.", "model")
        return card

    @router.post("/chat/completions", response_model=dict[str, Any], responses=schemas.OR_EVENTS)
    async def create_chat_completion(body: ChatRequest) -> Response:
        """The reply is the work in Markdown, ending with the answer. The field `abacist` has the short answer."""
        completion = Completion(service, body)
        return await Events.start(completion.events()) if body.stream else Json(await completion.whole())

    @router.post("/responses", response_model=dict[str, Any], responses=schemas.OR_EVENTS)
    async def create_response(body: ResponseRequest) -> Response:
        """The same in the Responses API. Nothing is stored, so each request carries the whole conversation."""
        response = ModelResponse(service, body)
        return await Events.start(response.events()) if body.stream else Json(await response.whole())

    return router
