"""llama.cpp, OpenVINO GenAI and ONNX Runtime GenAI on the same model in 4 bits, in turn.

    pip install openvino-genai onnxruntime-genai
    python benchmarks/model_engines.py OPENVINO_FOLDER ONNX_FOLDER

The folders come from each engine's own exporter:

    optimum-cli export openvino -m MODEL --task text-generation-with-past --weight-format int4 --sym --group-size 32 OUT
    python -m onnxruntime_genai.models.builder -i MODEL -p int4 -e cpu -o OUT
"""

import argparse
import itertools
import time

import numpy as np

from abacist.models.local.llama_model import LlamaModel
from abacist.models.local.source import Source
from abacist.models.local.weights import as_gguf

PROMPT, STEPS = 128, 12
fresh_tokens = itertools.count(1000)


def llama_cpp(model, threads):
    llama = LlamaModel(as_gguf(Source.find(model), "q4_0", threads), 2048, threads, think=False)

    def generate(prompts, steps):
        llama.server.call("/completion", {"prompt": prompts, "n_predict": steps, "ignore_eos": True})

    return generate


def openvino(folder, threads):
    import openvino as ov
    import openvino_genai as genai

    pipeline = genai.ContinuousBatchingPipeline(
        folder, genai.SchedulerConfig(), "CPU", {"INFERENCE_NUM_THREADS": threads}
    )

    def generate(prompts, steps):
        config = genai.GenerationConfig(max_new_tokens=steps, ignore_eos=True)
        pipeline.generate([ov.Tensor(np.array([each])) for each in prompts], [config] * len(prompts))

    return generate


def onnx_runtime(folder):
    import onnxruntime_genai as genai

    model = genai.Model(folder)

    def generate(prompts, steps):
        parameters = genai.GeneratorParams(model)
        parameters.set_search_options(min_length=256, max_length=256, batch_size=len(prompts))
        generator = genai.Generator(model, parameters)
        generator.append_tokens(np.array(prompts))
        for _ in range(steps):
            generator.generate_next_token()

    return generate


def seconds(generate, streams, length, steps):
    prompts = [list(itertools.islice(fresh_tokens, length)) for _ in range(streams)]
    started = time.perf_counter()
    generate(prompts, steps)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("openvino")
    parser.add_argument("onnx")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    engines = {
        "llama.cpp": lambda: llama_cpp(options.model, options.threads),
        "OpenVINO GenAI": lambda: openvino(options.openvino, options.threads),
        "ONNX Runtime GenAI": lambda: onnx_runtime(options.onnx),
    }
    print("| Engine | Load to first token | Reading a prompt | One stream | Eight streams |\n|---|---|---|---|---|")
    for name, load in engines.items():
        started = time.perf_counter()
        seconds(generate := load(), 1, 2, 1)
        loading = time.perf_counter() - started
        rates = [PROMPT / min(seconds(generate, 1, PROMPT, 1) for _ in range(2))]
        rates += [n * STEPS / (seconds(generate, n, 2, STEPS + 1) - seconds(generate, n, 2, 1)) for n in (1, 8)]
        print(f"| {name} | {loading:.1f} s | " + " | ".join(f"{rate:.1f}" for rate in rates) + " |", flush=True)


if __name__ == "__main__":
    main()
