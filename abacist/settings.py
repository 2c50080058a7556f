"""The base of each part's settings: an argument wins, then an `ABACIST_*` variable, then the default."""

from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from abacist.errors import InputError


class Settings(BaseSettings):
    """A field's description is its help text. Its flag and variable follow its alias, or else its name."""

    model_config = SettingsConfigDict(
        env_prefix="ABACIST_",
        env_prefix_target="all",
        env_ignore_empty=True,
        validate_by_name=True,
        allow_inf_nan=False,
        frozen=True,
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            # The value stays out of the message, since it may be a key.
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise InputError("Bad setting " + "; ".join(faults)) from None
