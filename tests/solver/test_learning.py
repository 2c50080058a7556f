from itertools import islice

import numpy as np
import pytest
from safetensors.numpy import save_file

from abacist.errors import InputError
from abacist.solver import solve
from abacist.solver.game import Budget, new_search
from abacist.solver.guidance.networks import Networks, load_networks
from abacist.solver.interpreting import read_problem
from abacist.solver.kinds import kind_of
from abacist.solver.learning.practice import practice_problems
from abacist.solver.learning.training import train
from abacist.solver.rules import RULES


def test_the_shipped_weights_know_the_rules_and_how_they_were_made():
    networks = load_networks()
    assert set(networks.rules) <= set(RULES)
    assert networks.command.startswith("abacist train solver")


def test_the_trained_networks_beat_plain_uct_at_one_rollout():
    problems = [read_problem(text) for _, text in islice(practice_problems("unseen"), 40)]

    def reward(networks):
        paths = [new_search(kind_of(problem).game(problem, networks), Budget(depth=30)).run(1) for problem in problems]
        return sum(path.reward for path in paths if path)

    assert reward(load_networks()) > 1.15 * reward(None)


def test_training_gives_weights_that_can_be_saved_and_used(tmp_path):
    rounds = []
    networks = train(problems=6, rounds=2, on_round=lambda result, _: rounds.append(result))
    assert [result.number for result in rounds] == [1, 2]
    assert (networks.weights["value.2.weight"] != Networks.untrained(networks.rules).weights["value.2.weight"]).any()
    networks.save(tmp_path / "weights")
    assert solve("2x + 3 = 11", weights=tmp_path / "weights", timeout=120).solutions == ["4"]


def test_weights_of_version_1_open_and_can_be_trained_further(tmp_path):
    """The file is written here as version 1 wrote it, with a rule that is gone and none of the later ones."""
    rng, arrays = np.random.default_rng(0), {"policy.rules": (4, 96)}
    for name, inputs in (("policy", 141), ("value", 54)):
        for layer, shape in enumerate([(inputs, 96), (96, 48), (48, 1)]):
            arrays |= {f"{name}.{layer}.weight": shape, f"{name}.{layer}.bias": shape[1:]}
    weights = {name: rng.normal(0, 0.1, shape).astype("f4") for name, shape in arrays.items()}
    details = {
        "format_version": "1",
        "rules": '["divide", "gone", "move_constants"]',
        "command": "abacist train solver",
    }
    save_file(weights, tmp_path / "old", details)
    for text, answer in [("2x + 3 = 11", "4"), ("factor x^2 - 9", "(x + 3)*(x - 3)"), ("lim x->0 sin(2x)/x", "2")]:
        assert solve(text, weights=tmp_path / "old", method="steps", timeout=120).solutions == [answer]
    old = Networks.load(tmp_path / "old")
    assert (
        old.with_rules(["move_constants", "new"]).weights["policy.rules"] == weights["policy.rules"][[0, 3, 0]]
    ).all()
    further = train(problems=2, rounds=1, command="more", earlier=old)
    assert (further.rules, further.command) == (sorted(RULES), "abacist train solver; more")
    assert 0 < np.abs(further.weights["value.0.weight"] - weights["value.0.weight"]).max() < 0.01


def test_newer_or_damaged_weights_are_refused(tmp_path):
    save_file(load_networks().weights, tmp_path / "newer", {"format_version": "99", "rules": "[]"})
    (tmp_path / "damaged").write_text("not weights")
    for name, message in [
        ("newer", "Upgrade Abacist"),
        ("damaged", "not a file of solver"),
        ("absent", "not a file of"),
    ]:
        with pytest.raises(InputError, match=message):
            Networks.load(tmp_path / name)
