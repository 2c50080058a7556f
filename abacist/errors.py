"""Every error that Abacist raises on purpose. Each message is meant for the user as it stands."""


class AbacistError(Exception):
    """The base of them all."""


class InputError(AbacistError, ValueError):
    """A question, file or setting can't be used."""


class SetupError(AbacistError):
    """Something that Abacist needs is missing or refused; trying again won't help until it is mended."""


class MissingExtraError(SetupError):
    def __init__(self, extra: str, purpose: str) -> None:
        super().__init__(f"{purpose} needs the '{extra}' extra: pip install 'abacist[{extra}]'")


class SandboxError(AbacistError):
    """The sandbox failed, as opposed to the code in it."""


class SandboxBusyError(SandboxError):
    """Every container stayed in use for as long as the caller would wait."""


class ModelError(AbacistError):
    """The language model gave no reply."""


class ContextOverflowError(ModelError):
    """The conversation is longer than the model can read."""


class CancelledError(AbacistError):
    """The caller no longer wants the result."""
