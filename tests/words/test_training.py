"""On the real 135M model, cut down to two layers so that a step takes a moment."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file

from abacist.errors import InputError, MissingExtraError
from abacist.models.local.source import Source
from abacist.words import WordSolver, adapter
from abacist.words.learning import training, tuning

PROBLEM = "Three less than twice a number is fifteen."


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    whole, folder = Source.find("HuggingFaceTB/SmolLM2-135M-Instruct"), tmp_path_factory.mktemp("base")
    for file in whole.weights().glob("*.json"):
        shutil.copyfile(file, folder / file.name)
    (folder / "config.json").write_text(json.dumps(whole.config | {"num_hidden_layers": 2}))
    weights = load_file(whole.path / "model.safetensors")
    kept = {name: each for name, each in weights.items() if "layers" not in name or int(name.split(".")[2]) < 2}
    save_file(kept, folder / "model.safetensors")
    return str(folder)


def train(folder, base, count=18, report=lambda *_: None):
    return training.train(folder, base, [], count, seed=0, threads=1, report=report)


def test_a_killed_run_goes_on_to_the_same_weights(base, tmp_path, monkeypatch):
    script = (
        "import os, pathlib, sys, torch; from abacist.words.learning import training, tuning;"
        "tuning._faster_dtype = lambda: torch.float32;"
        "training.train(pathlib.Path(sys.argv[1]), sys.argv[2], [], 18, 0, 1, lambda *_: os.kill(os.getpid(), 9))"
    )
    monkeypatch.setattr(tuning, "_faster_dtype", lambda: torch.float32)
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "killed", base]).returncode == -9
    with pytest.raises(InputError, match="unfinished"):
        WordSolver(adapter=tmp_path / "killed")
    with pytest.raises(InputError, match="other settings"):
        train(tmp_path / "killed", base, count=19)

    steps = []
    for _ in range(2):  # The second time there is nothing left to do.
        assert train(tmp_path / "killed", base, report=lambda done, *_: steps.append(done)).finished
    assert steps == [2, 3]
    train(tmp_path / "whole", base)
    killed, whole = (load_file(tmp_path / run / "adapter_model.safetensors") for run in ("killed", "whole"))
    assert all(killed[name].allclose(whole[name], atol=1e-5) and whole[name].any() for name in whole)


def test_what_was_learnt_is_what_both_engines_write(base, tmp_path, monkeypatch):
    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(tuning, "BATCH", 1)
    monkeypatch.setattr(tuning, "LEARNING_RATE", 5e-3)
    lesson = tuning.Example(PROBLEM, ("2x - 3 = 15",), ("it",))
    monkeypatch.setattr(training, "choose_examples", lambda *_: [lesson] * 30)
    train(tmp_path / "adapter", base)
    for engine in ("torch", "llama"):
        with WordSolver(adapter=tmp_path / "adapter", engine=engine, threads=1) as words:
            solution = words.solve(PROBLEM)
        assert (solution.solutions, solution.meanings) == (["9"], {"x": "it"})


def test_an_adapter_of_format_1_opens(base, tmp_path, monkeypatch):
    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path / "cache"))
    (folder := tmp_path / "v1").mkdir()
    training = {"examples": 6000, "seed": 0, "problems_in_data": 0, "digest": "0123456789abcdef"}
    (folder / "abacist.json").write_text(
        json.dumps({"format": 1, "base": base, "training": training, "finished": True})
    )
    lora = {"peft_type": "LORA", "task_type": "CAUSAL_LM", "r": 16, "lora_alpha": 32, "target_modules": ["o_proj"]}
    (folder / "adapter_config.json").write_text(json.dumps(lora | {"layers_to_transform": [1]}))
    name, down, up = "model.layers.1.self_attn.o_proj", torch.full((16, 576), 0.5), torch.full((576, 16), 0.25)
    changes = {f"base_model.model.{name}.lora_A.weight": down, f"base_model.model.{name}.lora_B.weight": up}
    save_file(changes, folder / "adapter_model.safetensors")
    merged, plain = (load_file(f"{each}/model.safetensors") for each in (adapter.merged_model(folder), base))
    assert (merged[f"{name}.weight"].float() - plain[f"{name}.weight"]).allclose(torch.tensor(4.0), atol=0.01)


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        (None, "no adapter folder"),
        ("{", "damaged"),
        ('{"format": 2}', "Upgrade Abacist"),
        ('{"format": 1, "base": "b", "training": {}, "finished": true}', "lacks adapter_model"),
    ],
)
def test_folders_that_are_no_adapter(tmp_path, monkeypatch, card, cause):
    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path / "cache"))
    if card:
        (tmp_path / adapter.CARD).write_text(card)
    with pytest.raises(InputError, match=cause):
        WordSolver(adapter=tmp_path)


def test_training_keeps_out_of_a_folder_in_use(base, tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(InputError, match="something other"):
        train(tmp_path, base)
    with pytest.raises(InputError, match="Another process"):
        train(tmp_path / "new", base, report=lambda *_: train(tmp_path / "new", base))


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(MissingExtraError, match=r"install -e .*\[train\]"):
        train(tmp_path, "any")
