"""A sandbox session that remembers its blocks, so that it can be copied, saved and rebuilt."""

import logging
from collections.abc import Iterable, Sequence

from abacist.cancellation import Cancellation
from abacist.sandbox import File, Result, Sandbox, Session

log = logging.getLogger(__name__)


class Notebook:
    def __init__(self, sandbox: Sandbox, files: Sequence[File] = (), blocks: Iterable[str] = ()) -> None:
        self.files = tuple(files)
        self.blocks = list(blocks)
        """The code that made the present variables."""
        self.definitions: list[str] = []
        """Code that every session begins with, such as templates. Unlike the blocks, it outlasts a lost session."""
        self.sandbox = sandbox
        self._session: Session | None = None
        self._due: list[str] = []

    def define(self, code: str) -> None:
        """It runs just before the next block, so a question that needs no code starts no container."""
        self.definitions += [code] * (code not in self.definitions)
        self._due += [code] * (code not in self._due)

    def run(self, code: str, cancellation: Cancellation, *, remember: bool = True) -> Result:
        with cancellation.calling(self.release):
            session = self._ready(cancellation)
            result = session.run(code)
        if result.state_lost:
            self.blocks.clear()
        elif remember and result.status in ("ok", "error"):  # A block that failed halfway has still set variables.
            self.blocks.append(code)
        return result

    def copy(self, files: Sequence[File] | None = None) -> "Notebook":
        """The same variables, in a session of its own."""
        twin = Notebook(self.sandbox, self.files if files is None else files, self.blocks)
        twin.definitions, twin._due = self.definitions.copy(), self._due.copy()
        return twin

    def release(self) -> None:
        """Give the container back. The next block first runs the earlier ones again."""
        session, self._session = self._session, None
        if session:
            session.close()

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.release()

    def _ready(self, cancellation: Cancellation) -> Session:
        session, due, self._due = self._session, self._due, []
        if not (session and session.has_state):
            self.release()
            self._session = session = self.sandbox.session(files=self.files)
            # What is due comes again last, since an earlier block may have taken its name for a variable.
            due = [*self.definitions, *self.blocks, *(due if self.blocks else ())]
        try:
            cancellation.check()
            for block in due:
                if session.run(block).state_lost:
                    log.warning("Some earlier variables could not be made again.")
        except BaseException:
            self.release()
            raise
        return session
