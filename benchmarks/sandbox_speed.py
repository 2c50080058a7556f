"""Time a fresh session from a warm pool against other ways of running a block under the same limits.

    python benchmarks/sandbox_speed.py [--rounds 3]

The peers are `docker run`, `docker exec` into a running container, and llm-sandbox's pool if it can be imported.
Contenders take turns, a round at a time. Abacist's sessions run back to back, so that each waits for the clean-up
after the one before, and for the CPU quota.
"""

import argparse
import importlib.util
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from abacist.sandbox import Sandbox, SandboxSettings
from abacist.sandbox.backend import ENVIRONMENT
from abacist.sandbox.container import USER, host_limits

Runner = Callable[[str], str]
BLOCKS = {
    "one line": ("print(2 + 2)", "4"),
    "SymPy": ("import sympy as sp\nx = sp.symbols('x')\nprint(sp.solve(x**2 - 5*x + 6, x))", "[2, 3]"),
    "SciPy": ("from scipy.optimize import brentq\nprint(round(brentq(lambda x: x**3 - 2*x - 5, 2, 3), 4))", "2.0946"),
}
BIG_ARRAY = "import numpy as np\nprint(np.random.default_rng(0).normal(size=(100_000, 252)).sum(axis=1).shape)"
SESSIONS_PER_ROUND = 30
BACKENDS = ("docker", "jail")


def docker(*arguments: str) -> str:
    return subprocess.run(["docker", *arguments], capture_output=True, text=True, check=True).stdout


def limit_flags(settings: SandboxSettings) -> list[str]:
    limits = host_limits(settings)
    return [
        *(f"--memory={limits['mem_limit']}", f"--memory-swap={limits['memswap_limit']}"),
        *(f"--cpu-period={limits['cpu_period']}", f"--cpu-quota={limits['cpu_quota']}"),
        *(f"--pids-limit={settings.processes}", f"--ulimit=nofile={settings.open_files}", "--network=none"),
        *("--cap-drop=ALL", "--security-opt=no-new-privileges", "--read-only", f"--user={USER}"),
        f"--tmpfs=/tmp:{limits['tmpfs']['/tmp']}",
        *(f"--env={name}={value}" for name, value in ENVIRONMENT.items()),
    ]


@contextmanager
def docker_exec(image: str, flags: list[str]) -> Iterator[Runner]:
    container = docker("run", "--detach", "--rm", *flags, image, "sleep", "3600").strip()
    try:
        yield lambda code: docker("exec", container, "python3", "-c", code)
    finally:
        docker("rm", "--force", container)


@contextmanager
def llm_sandbox_pool(image: str, settings: SandboxSettings) -> Iterator[Runner]:
    from llm_sandbox.pool import PoolConfig, PooledSandboxSession, create_pool_manager

    # It copies each block into the container, which a read-only root refuses.
    limits = host_limits(settings) | {"read_only": False, "environment": ENVIRONMENT}
    config = PoolConfig(max_pool_size=1, min_pool_size=1)
    pool = create_pool_manager(config=config, image=image, runtime_configs=limits, skip_environment_setup=True)

    def run(code: str) -> str:
        with PooledSandboxSession(pool_manager=pool) as session:
            return str(session.run(code).stdout)

    try:
        # Its own set-up needs the network to make this environment; the image's Python stands in for it.
        with PooledSandboxSession(pool_manager=pool) as session:
            session.execute_command("mkdir -p /sandbox/.sandbox-venv/bin")
            session.execute_command("ln -s /usr/local/bin/python3 /sandbox/.sandbox-venv/bin/python")
        yield run
    finally:
        pool.close()


def timed(run: Runner, code: str, expected: str) -> float:
    start = time.perf_counter()
    printed = run(code)
    milliseconds = (time.perf_counter() - start) * 1000
    if printed.strip() != expected:
        raise SystemExit(f"Expected {expected!r} and got {printed!r}")
    return milliseconds


def runner_of(sandbox: Sandbox) -> Runner:
    return lambda code: sandbox.run(code).stdout


def warm_up(sandbox: Sandbox, code: str, callers: int = 1) -> None:
    with ThreadPoolExecutor(callers) as threads:
        list(threads.map(sandbox.run, [code] * 10 * callers))
    time.sleep(3)  # for the spare container, which starts in the background


def percentile_99(times: list[float]) -> float:
    return statistics.quantiles(times, n=100, method="inclusive")[-1]


def compare(rounds: int, image: str) -> None:
    settings = SandboxSettings()
    flags = limit_flags(settings)
    print("| Block | Run by | Runs | Median, ms | Mean, ms | 99th percentile, ms | Median over Abacist's in Docker |")
    print("|---|---|---|---|---|---|---|")
    with ExitStack() as stack:
        ours = {f"Abacist, {name}": stack.enter_context(Sandbox(backend=name)) for name in BACKENDS}
        peers = {
            "docker run": lambda code: docker("run", "--rm", *flags, image, "python3", "-c", code),
            "docker exec": stack.enter_context(docker_exec(image, flags)),
        }
        if importlib.util.find_spec("llm_sandbox"):
            peers["llm-sandbox pool"] = stack.enter_context(llm_sandbox_pool(image, settings))
        for block, (code, expected) in BLOCKS.items():
            for sandbox in ours.values():
                warm_up(sandbox, code)
            for name in peers.keys() - {"docker run"}:
                peers[name](code)
            times = defaultdict(list)
            for _ in range(rounds):
                for name, sandbox in ours.items():
                    times[name] += [timed(runner_of(sandbox), code, expected) for _ in range(SESSIONS_PER_ROUND)]
                for name, run in peers.items():
                    times[name].append(timed(run, code, expected))
            for name, each in times.items():
                median, tail = statistics.median(each), f"{percentile_99(each):.1f}" if name in ours else ""
                ratio = median / statistics.median(times["Abacist, docker"])
                cells = f"{len(each)} | {median:.1f} | {statistics.mean(each):.1f} | {tail} | {ratio:.1f}"
                print(f"| {block} | {name} | {cells} |", flush=True)


def throughput(seconds: float = 2) -> None:
    code, expected = BLOCKS["one line"]
    print("\n| Back end | Callers | One-line sessions a second | Median, ms | 99th percentile, ms |")
    print("|---|---|---|---|---|")
    for backend in BACKENDS:
        with Sandbox(backend=backend) as sandbox:
            warm_up(sandbox, code, callers=sandbox.settings.pool_size)

            def call_until(deadline: float, run: Runner = runner_of(sandbox)) -> list[float]:  # noqa: B008
                return [timed(run, code, expected) for _ in iter(lambda: time.perf_counter() < deadline, False)]

            for callers in (1, 4, 16):
                start = time.perf_counter()
                with ThreadPoolExecutor(callers) as threads:
                    times = [each for part in threads.map(call_until, [start + seconds] * callers) for each in part]
                rate = len(times) / (time.perf_counter() - start)
                cells = f"{rate:.0f} | {statistics.median(times):.1f} | {percentile_99(times):.1f}"
                print(f"| {backend} | {callers} | {cells} |", flush=True)


def cold_starts() -> None:
    print(f"\n| Back end | {' | '.join(f'Cold, {name}, ms' for name in BLOCKS)} | Warm, 202 MB array, ms |")
    print("|---|---|---|---|---|")
    for backend in BACKENDS:
        times = []
        for code, expected in BLOCKS.values():
            with Sandbox(backend=backend) as sandbox:
                times.append(timed(runner_of(sandbox), code, expected))
        with Sandbox(backend=backend) as sandbox:
            sandbox.run("import numpy.random, sympy")
            times.append(timed(runner_of(sandbox), BIG_ARRAY, "(100000,)"))
        print(f"| {backend} | {' | '.join(f'{each:.0f}' for each in times)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=("compare", "throughput", "cold"))
    options = parser.parse_args()
    with Sandbox(backend="docker") as sandbox:
        image = str(sandbox.check().image)
    parts = {"compare": lambda: compare(options.rounds, image), "throughput": throughput, "cold": cold_starts}
    for name in [options.only] if options.only else parts:
        parts[name]()


if __name__ == "__main__":
    main()
