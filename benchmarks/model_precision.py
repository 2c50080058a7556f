"""What quantising costs: the log-likelihood of GSM8K training solutions at each precision, and memory.

python benchmarks/model_precision.py GSM8K/train.jsonl
"""

import argparse
import math
import random
import re
from contextlib import closing

import psutil

from abacist.models import Message
from abacist.models.local import CONTEXT_TOKENS
from abacist.models.local.llama_model import LlamaModel
from abacist.models.local.source import Source
from abacist.models.local.template import ChatTemplate
from abacist.models.local.weights import as_gguf
from abacist.reading import read_jsonl


def logprobs(path, rows, threads):
    """Each solution token's log-probability, and the server's memory in GB."""
    found = []
    with closing(LlamaModel(path, CONTEXT_TOKENS, threads, think=False)) as llama:
        template = ChatTemplate(llama.server.call("/props")["chat_template"], False, llama)
        for row in rows:
            messages = [Message("system", "Solve the problem."), Message("user", row["question"])]
            tokens = llama.encode(template.prompt(messages))
            for token in llama.encode(re.sub("<<.*?>>", "", row["answer"].split("####")[0]).strip()):
                # The bias forces the token, and the server reports its probability from before the bias.
                forced = {"n_predict": 1, "logit_bias": [[token, 1000]], "n_probs": 1, "id_slot": 0}
                reply = llama.server.call("/completion", {"prompt": tokens, **forced})
                found += [each["logprob"] for each in reply.get("completion_probabilities", ())]
                tokens.append(token)
        return found, psutil.Process(llama.server.process.pid).memory_info().rss / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    rows = random.Random(0).sample([row for _, row in read_jsonl(options.train)], 30)

    print("| Precision | File | Memory | Log-likelihood a token | Perplexity | Mean gap from q8_0 |")
    print("|---|---|---|---|---|---|")
    reference = None
    for precision in ("q8_0", "q4_k_m", "q4_0", "bf16"):
        path = as_gguf(Source.find(options.model), precision, options.threads)
        found, memory = logprobs(path, rows, options.threads)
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
