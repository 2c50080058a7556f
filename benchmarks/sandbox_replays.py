"""Run the code in recorded model transcripts again, and compare what comes out with what was recorded.

    python benchmarks/sandbox_replays.py FOLDER [--every 1] [--differences OUT.jsonl]

FOLDER holds tora_70b_gsm8k.jsonl, mathcoder_7b_math.jsonl and mint_gpt4_theoremqa.jsonl. Each transcript is one
session, under the default limits. Only blocks whose recorded output shows no error are compared. White space is
ignored, since the notebooks that recorded them wrap long values.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any

from abacist.sandbox import Result, Sandbox

Transcript = list[tuple[str, str]]  # each block, and its recorded output
RECORDED_ERROR = re.compile(r"Traceback|\w*(Error|Exception|Interrupt)\b|timed out|Timeout")


def tora(row: dict[str, Any]) -> Transcript:
    return re.findall(r"```python\n(.*?)```\s*```output\n(.*?)```", row["code"][0], re.DOTALL)


def mathcoder(row: dict[str, Any]) -> Transcript:
    pairs = pairwise(row["debug_result"])
    return [(a["content"], b["content"]) for a, b in pairs if (a["role"], b["role"]) == ("code", "execution")]


def mint(row: dict[str, Any]) -> Transcript:
    blocks = []
    for reply, observation in pairwise(row["state"]["history"][1:]):
        code = re.findall(r"<execute>(.*?)</execute>", reply["content"], re.DOTALL)
        if code and reply["role"] == "assistant":
            output = re.sub(r"^Observation:|You have \d+ steps left.*", "", observation["content"], flags=re.DOTALL)
            blocks.append(("\n".join(part.strip() for part in code), re.sub(r"Out\[\d+\]:", "", output)))
    return blocks


READERS: dict[str, Callable[[dict[str, Any]], Transcript]] = {
    "tora_70b_gsm8k": tora,
    "mathcoder_7b_math": mathcoder,
    "mint_gpt4_theoremqa": mint,
}


def verdict(recorded: str, result: Result) -> str:
    if result.status != "ok":
        return "failed"
    shown = "".join((result.stdout + (result.value or "")).split())
    # A notebook records "None" for a block that shows nothing.
    return "same" if "".join(recorded.split()) in (shown, shown or "None") else "different"


def replay(sandbox: Sandbox, transcript: Transcript) -> Iterator[dict[str, Any]]:
    with sandbox.session() as session:
        for code, recorded in transcript:
            result = session.run(code)
            if not RECORDED_ERROR.search(recorded):
                yield {"verdict": verdict(recorded, result), "code": code, "recorded": recorded, **result.to_dict()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=10, help="take every Nth transcript (default 10; 1 takes all)")
    parser.add_argument("--sandbox", default="docker")
    parser.add_argument("--callers", type=int, default=2)
    parser.add_argument("--differences", type=Path, help="write the blocks that didn't come out the same here")
    options = parser.parse_args()

    blocks: dict[str, list[dict[str, Any]]] = {}
    with Sandbox(backend=options.sandbox) as sandbox, ThreadPoolExecutor(options.callers) as threads:
        for name, read in READERS.items():
            lines = (options.folder / f"{name}.jsonl").read_bytes().splitlines()[:: options.every]
            sessions = threads.map(lambda each: list(replay(sandbox, each)), [read(json.loads(line)) for line in lines])
            blocks[name] = [block for session in sessions for block in session]
    blocks["all"] = [block for each in blocks.values() for block in each]

    print(
        "| Transcripts | Error-free outputs | Same | Different | Failed | Share the same |\n|---|---|---|---|---|---|"
    )
    for name, rows in blocks.items():
        counts = Counter(row["verdict"] for row in rows)
        cells = [len(rows), counts["same"], counts["different"], counts["failed"], f"{counts['same'] / len(rows):.2%}"]
        print(f"| {name} | {' | '.join(map(str, cells))} |")
    if options.differences:
        options.differences.write_text("".join(json.dumps(r) + "\n" for r in blocks["all"] if r["verdict"] != "same"))


if __name__ == "__main__":
    main()
