"""Language models, all behind the `Model` Protocol."""

from abacist.models.loading import load_model
from abacist.models.protocol import Finish, Message, Model, Piece, Request

__all__ = ["Finish", "Message", "Model", "Piece", "Request", "load_model"]
