"""What quantising costs: the log-likelihood of GSM8K training solutions at each precision, and peak memory.

python benchmarks/model_precision.py GSM8K/train.jsonl
"""

import argparse
import math
import multiprocessing
import random
import re
import resource
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

from scipy.special import log_softmax

from abacist.models import Message
from abacist.models.local import CONTEXT_TOKENS
from abacist.models.local.conversion import as_gguf
from abacist.models.local.engine import Row
from abacist.models.local.llama_library import Llama
from abacist.models.local.source import Source
from abacist.models.local.template import ChatTemplate
from abacist.reading import read_jsonl

ROWS_A_PASS = 32


def logprobs(path, rows, threads):
    """Each solution token's log-probability, and this process's peak memory in GB."""
    found = []
    with closing(Llama(path, CONTEXT_TOKENS, threads)) as llama:
        template = ChatTemplate(llama.chat_template, False, llama.vocabulary.controls)
        for row in rows:
            messages = [Message("system", "Solve the problem."), Message("user", row["question"])]
            prompt = llama.vocabulary.encode_prompt(template.prompt(messages))
            tokens = prompt + llama.vocabulary.encode(re.sub("<<.*?>>", "", row["answer"].split("####")[0]).strip())
            batch = [Row(token, at, 0, at >= len(prompt) - 1) for at, token in enumerate(tokens[:-1])]
            llama.truncate(0, 0)
            for start in range(0, len(batch), ROWS_A_PASS):
                llama.forward(part := batch[start : start + ROWS_A_PASS])
                scored = ((index, each.position) for index, each in enumerate(part) if each.wants_logits)
                found += [float(log_softmax(llama.logits(index))[tokens[at + 1]]) for index, at in scored]
    return found, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    rows = random.Random(0).sample([row for _, row in read_jsonl(options.train)], 30)

    print("| Precision | File | Peak memory | Log-likelihood a token | Perplexity | Mean gap from q8_0 |")
    print("|---|---|---|---|---|---|")
    reference = None
    for precision in ("q8_0", "q4_k_m", "q4_0", "bf16"):
        path = as_gguf(Source.find(options.model), precision)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            found, memory = fresh.submit(logprobs, path, rows, options.threads).result()
        reference = reference or found
        mean = sum(found) / len(found)
        gap = sum(abs(a - b) for a, b in zip(found, reference, strict=True)) / len(found)
        size = path.stat().st_size / 1e9
        print(
            f"| {precision} | {size:.2f} GB | {memory:.2f} GB | {mean:.4f} | {math.exp(-mean):.3f} | {gap:.3f} |",
            flush=True,
        )
    print(f"\n{len(found):,} tokens of {len(rows)} solutions.")


if __name__ == "__main__":
    main()
