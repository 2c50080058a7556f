"""The way in: a pool of warm containers that run blocks of Python."""

import re
import weakref
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from typing import Any, Self, Unpack

from abacist.cancellation import Cancellation
from abacist.errors import AbacistError, SandboxError
from abacist.sandbox.backend import Report
from abacist.sandbox.file import Files
from abacist.sandbox.pool import Pool, PoolStats
from abacist.sandbox.result import Result
from abacist.sandbox.session import Session
from abacist.sandbox.settings import SandboxOptions, SandboxSettings
from abacist.threads import run_async

LIBRARIES = ("numpy", "scipy", "sympy", "pandas", "statsmodels", "matplotlib")


class Sandbox:
    """Takes the fields of `SandboxSettings` as keywords. It starts nothing until it is used, and is thread-safe.

    In a forked child it starts containers of its own, and leaves the parent's alone.
    """

    def __init__(self, **settings: Unpack[SandboxOptions]) -> None:
        values: dict[str, Any] = {**settings}
        self.settings = SandboxSettings(**values)
        self._pool = Pool(self.settings)
        # Also at exit, and when neither the sandbox nor any of its sessions is referred to any more.
        self._close = weakref.finalize(self, self._pool.close)

    @property
    def id(self) -> str:
        """The value of the label `abacist.sandbox` on this sandbox's containers, or in its jails' command lines."""
        return self._pool.id

    def run(
        self,
        code: str,
        files: Files = (),
        *,
        stdin: str | bytes = "",
        timeout: float | None = None,
        cancellation: Cancellation | None = None,
    ) -> Result:
        """Run a script in a fresh session. The keywords are those of `Session.run`."""
        with self.session(files, single_block=True) as session:
            return session.run(code, stdin=stdin, timeout=timeout, last=True, cancellation=cancellation)

    async def run_async(
        self, code: str, files: Files = (), *, stdin: str | bytes = "", timeout: float | None = None
    ) -> Result:
        """Cancelling the task stops the code, and frees the container."""
        return await run_async(lambda stop: self.run(code, files, stdin=stdin, timeout=timeout, cancellation=stop))

    def session(self, files: Files = (), *, single_block: bool = False, prelude: bool = False) -> Session:
        """The files are in the session's working folder from its first block, and again after lost state.

        `single_block` lets it take any warm container, as `run` does. Further blocks may then have less memory.
        `prelude` lets code use `np`, `pd`, `math`, `sympy`, `stats`, `plt`, `x` and `df` without defining them.
        """
        return Session(self._pool, self, files, single_block=single_block, prelude=prelude)

    @cached_property
    def libraries(self) -> tuple[str, ...]:
        """The maths libraries that code can import, and the packages that were added, for telling a model."""
        found = list(LIBRARIES)
        with suppress(AbacistError):  # The first block will say what is wrong.
            if self._pool.backend_name == "jail":
                found = list(filter(find_spec, found))
            elif self.settings.image:
                listed = self.run(f"from importlib.util import find_spec; print(*filter(find_spec, {found}))")
                found = [name for name in found if name in listed.stdout.split()]
        return (*found, *(re.split("[=<>~]", package)[0] for package in self.settings.package_list))

    def warm(self) -> None:
        """Get a container ready in the background. If that fails, the first block tries again and says why."""
        self._pool.warm()

    def check(self) -> Report:
        """Run a trial block, and report the back end, the image and the limits that are really in force."""
        result = self.run("6 * 7")
        if result.value != "42" or not self._pool.report:
            raise SandboxError(f"The sandbox started, but couldn't run a trial block. {result.stderr}".strip())
        return self._pool.report

    def stats(self) -> PoolStats:
        return self._pool.stats()

    def close(self) -> None:
        """Stop the running blocks, and remove the containers."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await run_async(lambda _: self.close())
