"""Language models, all behind the `Model` Protocol. How a model spells a call of a tool is known only here."""

from abacist.models.loading import load_model
from abacist.models.messages import Call, Message, ToolSpec
from abacist.models.protocol import Finish, Model, Piece, Request

__all__ = ["Call", "Finish", "Message", "Model", "Piece", "Request", "ToolSpec", "load_model"]
