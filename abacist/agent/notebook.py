"""A sandbox session that remembers its blocks, so that it can be copied, saved and rebuilt."""

import logging
from collections.abc import Iterable, Sequence

from abacist.agent.cancellation import Cancellation
from abacist.sandbox import File, Result, Sandbox, Session

log = logging.getLogger(__name__)


class Notebook:
    def __init__(self, sandbox: Sandbox, files: Sequence[File] = (), blocks: Iterable[str] = ()) -> None:
        self.files = tuple(files)
        self.blocks = list(blocks)
        """The code that made the present variables."""
        self.sandbox = sandbox
        self._session: Session | None = None

    def run(self, code: str, cancellation: Cancellation) -> Result:
        with cancellation.calling(self.release):
            session = self._session
            if not (session and session.has_state):
                session = self._rebuild(cancellation)
            result = session.run(code)
        if result.state_lost:
            self.blocks.clear()
        elif result.status in ("ok", "error"):  # A block that failed halfway has still set variables.
            self.blocks.append(code)
        return result

    def copy(self) -> "Notebook":
        """The same variables, in a session of its own."""
        return Notebook(self.sandbox, self.files, self.blocks)

    def release(self) -> None:
        """Give the container back. The next block first runs the earlier ones again."""
        session, self._session = self._session, None
        if session:
            session.close()

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.release()

    def _rebuild(self, cancellation: Cancellation) -> Session:
        self.release()
        self._session = session = self.sandbox.session(files=self.files)
        try:
            cancellation.check()
            for block in self.blocks:
                if session.run(block).state_lost:
                    log.warning("Some earlier variables could not be made again.")
        except BaseException:
            self.release()
            raise
        return session
