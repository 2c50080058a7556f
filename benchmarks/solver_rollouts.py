"""Success, steps and time by the number of rollouts, for trained networks, untrained ones and plain UCT.

    python benchmarks/solver_rollouts.py [--count 20] [FILE.jsonl ...]

Without files it uses generated problems from a seed that training never uses. All three searches have the same rules
and the same depth limit. One rollout is one walk from the problem to a finished state, a dead end or that limit.
"""

import argparse
import json
import statistics
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

from abacist.solver.game import Budget, new_search
from abacist.solver.guidance.networks import Networks, load_networks
from abacist.solver.interpreting import read_problem
from abacist.solver.kinds import kind_of
from abacist.solver.learning.practice import families, practice_problems
from abacist.solver.problem import Problem

ROLLOUTS = (1, 5, 10, 20)
DEPTH = 40
KINDS = {"equations": "Algebra", "integral": "Integrals", "ode": "Differential equations", "limit": "Limits"}


def generated(count: int) -> list[Problem]:
    kinds = {name: read_problem(next(practice_problems("held out", [name]))[1]).kind for name in families()}
    algebra = [name for name, kind in kinds.items() if kind == "equations"]
    groups = [(algebra, 8 * count), (["integral"], count), (["ode"], count // 2), (["limit"], count)]
    return [
        read_problem(text) for names, size in groups for _, text in islice(practice_problems("held out", names), size)
    ]


def from_file(path: Path, count: int) -> list[Problem]:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    rows = [row for row in rows if row["family"] not in ("derivative", "definite_integral")]
    rows = [rows[index * len(rows) // count] for index in range(count)] if count < len(rows) else rows
    return [read_problem(row["input"], row["unknowns"], row.get("domain", "real"), row.get("variable")) for row in rows]


def measure(problem: Problem, networks: Networks | None) -> list[tuple[int | None, float]]:
    """The moves of the best working, or None, and the time so far, at each number of rollouts."""
    started = time.process_time()
    search = new_search(kind_of(problem).game(problem, networks), Budget(depth=DEPTH))
    results = []
    for rollouts in ROLLOUTS:
        best = search.run(rollouts - search.rollouts)
        results.append((len(best.options) if best else None, time.process_time() - started))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=20, help="problems from each file, or generated integrals")
    options = parser.parse_args()
    problems = [p for path in options.files for p in from_file(path, options.count)] or generated(options.count)
    trained = load_networks()
    players = {"trained": trained, "untrained": Networks.untrained(trained.rules), "plain UCT": None}
    results = defaultdict(list)
    for index, problem in enumerate(problems):
        names = list(players)
        for name in names[index % 3 :] + names[: index % 3]:  # they share caches, so each takes its turn at going first
            results[problem.kind, name].append(measure(problem, players[name]))
    print("| Problems | Search | " + " | ".join(f"{count} rollout{'s' * (count > 1)}" for count in ROLLOUTS) + " |")
    print("|---" * (2 + len(ROLLOUTS)) + "|")
    for kind, title in KINDS.items():
        for name in players if (kind, "trained") in results else ():
            cells = []
            for column in zip(*results[kind, name], strict=True):
                steps = [count for count, _ in column if count is not None]
                seconds = statistics.mean(seconds for _, seconds in column)
                cells.append(
                    f"{len(steps) / len(column):.1%}, {statistics.mean(steps or [0]):.1f}, {seconds * 1000:.0f} ms"
                )
            print(f"| {title} ({len(results[kind, name])}) | {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
