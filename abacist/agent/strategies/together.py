"""Work on several attempts at once, so that their model calls share forward passes."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor

from abacist.agent.loop import Attempt
from abacist.agent.steps import Step


def together(work: Callable[[Attempt], Iterator[Step]], attempts: list[Attempt]) -> Generator[list[Step], None, None]:
    """Yield each attempt's new steps, in order. Each gives its container back as soon as it is done."""

    def run(attempt: Attempt) -> list[Step]:
        before = len(attempt.candidate.steps)
        with attempt.notebook:
            for _ in work(attempt):
                pass
        return list(attempt.candidate.steps[before:])

    threads = ThreadPoolExecutor(min(len(attempts), attempts[0].notebook.sandbox.settings.pool_size))
    try:
        yield from threads.map(run, attempts)
    except BaseException:
        attempts[0].task.cancellation.request()
        raise
    finally:
        threads.shutdown(cancel_futures=True)
