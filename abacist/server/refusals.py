"""Why the server may turn a request down, and the HTTP status of each reason."""

from collections.abc import Mapping
from typing import Any

from abacist.errors import AbacistError, InputError, ModelError, SandboxBusyError

RETRY_SECONDS = 2


class RefusedError(AbacistError):
    def __init__(
        self, status: int, code: str, message: str, param: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.param, self.headers = status, code, param, dict(headers or {})

    @classmethod
    def of(cls, error: AbacistError) -> "RefusedError":
        match error:
            case RefusedError():
                return error
            case InputError():
                return cls(400, "invalid_input", str(error))
            case SandboxBusyError():
                return busy("sandbox_busy", str(error))
            case ModelError():
                # The call to the model was already retried, so OpenAI's clients are told not to multiply that.
                return cls(502, "no_reply", str(error), headers={"X-Should-Retry": "false"})
        return cls(503, "unavailable", str(error))

    def to_dict(self) -> dict[str, Any]:
        """OpenAI's shape, which every route uses."""
        kind = "server_error" if self.status >= 500 else _KINDS.get(self.status, "invalid_request_error")
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}


_KINDS = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


def busy(code: str, message: str, seconds: int = RETRY_SECONDS) -> RefusedError:
    return RefusedError(429, code, message, headers={"Retry-After": str(seconds)})


def too_large(megabytes: int) -> RefusedError:
    return RefusedError(413, "too_large", f"A request may have at most {megabytes} MiB. See --max-body-mb.")
