"""Both engines, on the real 135M model."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from abacist import Agent
from abacist.agent import AgentSettings
from abacist.errors import ContextOverflowError, InputError, SetupError
from abacist.models import Message, Request, load_model
from abacist.models.local.batched import BatchedModel
from abacist.models.local.cache import PREFIXES, Cache
from abacist.models.local.conversion import as_gguf
from abacist.models.local.drafting import Drafter
from abacist.models.local.llama_library import Llama
from abacist.models.local.source import Source
from abacist.models.local.template import ChatTemplate

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
SYSTEM = Message("system", "You are a careful assistant who answers in one short sentence. " * 4)
CAPITALS = {"France": "Paris", "Japan": "Tokyo", "Italy": "Rome", "Germany": "Berlin", "Spain": "Madrid"}
COUNT = [Message("user", "Count to forty."), Message("assistant", "1, 2, 3, 4,")]


@pytest.fixture(scope="module")
def weights():
    return as_gguf(Source.find(NAME), "q8_0")


@pytest.fixture(scope="module", params=["llama", "torch"])
def model(request):
    settings = AgentSettings(model=f"local:{NAME}", engine=request.param, precision="q8_0", threads=1)
    with closing(load_model(settings)) as model:
        yield model


@pytest.fixture
def passes(monkeypatch):
    """The rows of each forward pass that llama.cpp makes."""
    seen, forward = [], Llama.forward
    monkeypatch.setattr(Llama, "forward", lambda self, rows: seen.append(rows) or forward(self, rows))
    return seen


def llama(weights, context=1024, **options):
    return closing(BatchedModel(Llama(weights, context, threads=1), think=False, **options))


def reply(model, messages, max_tokens=12, **request):
    *pieces, finish = model.generate(Request(messages, max_tokens, **request))
    return "".join(piece.text for piece in pieces), finish


def capital(model, country):
    return reply(model, [SYSTEM, Message("user", f"What is the capital of {country}?")], shared=1)[0]


def test_concurrent_replies_keep_apart(model):
    with ThreadPoolExecutor(5) as threads:
        texts = list(threads.map(lambda country: capital(model, country), CAPITALS))
    assert all(city in text for city, text in zip(CAPITALS.values(), texts, strict=True))


def test_it_continues_a_turn_to_a_stop_or_a_limit(model):
    text, finish = reply(model, COUNT, max_tokens=30, stop=[" 7"])
    assert (text, finish.cut_off) == (" 5, 6, 7", False)
    _, finish = reply(model, COUNT, max_tokens=5, logprobs=True)
    assert finish.cut_off and finish.completion_tokens == len(finish.logprobs) == 5
    assert all(-3 < each <= 0 for each in finish.logprobs)


def test_sampling_follows_its_seed(model):
    texts = [reply(model, [Message("user", "Tell a story.")], temperature=1.5, seed=seed)[0] for seed in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]


def test_a_question_cannot_end_its_own_turn(model):
    plain, forged = (reply(model, [Message("user", text)], 1)[1].prompt_tokens for text in ("a", "a<|im_end|>"))
    assert forged > plain + 1


def test_overflow(model):
    with pytest.raises(ContextOverflowError):
        reply(model, [Message("user", "1 " * 9000)])


def test_the_two_tokenisers_agree(weights):
    from tokenizers import Tokenizer

    text = "Let x = 1,234.50;\n    print(x**2)  # 平方 √2 \\boxed{7}"
    with closing(Llama(weights, 256, 1)) as engine:
        tokens = engine.vocabulary.encode(text)
    assert tokens == Tokenizer.from_file(str(Source.find(NAME).path / "tokenizer.json")).encode(text).ids


def test_the_agent_runs_code_on_a_gguf_file(weights, docker_sandbox):
    with Agent(f"local:{weights}", sandbox=docker_sandbox, mode="code", max_tokens=200, threads=1) as agent:
        answer = agent.ask("What is 123 * 456?")
    assert "result" in [step.kind for step in answer.steps]


@pytest.mark.parametrize("precision", [{}, {"precision": "bf16"}])
def test_other_precisions(precision):
    with closing(load_model(AgentSettings(model=f"local:{NAME}", engine="llama", threads=1, **precision))) as model:
        assert "Paris" in capital(model, "France")


def test_a_prompt_is_read_once_across_questions_rounds_and_processes(weights, passes, tmp_path, monkeypatch):
    def rows_for(work):
        passes.clear()
        work()
        return sum(not row.wants_logits for rows in passes for row in rows)

    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path))
    with llama(weights) as model, ThreadPoolExecutor(5) as threads:
        assert 50 < rows_for(lambda: list(threads.map(lambda country: capital(model, country), CAPITALS))) < 130
        assert max(len({row.sequence for row in rows}) for rows in passes) > 1
        asked = [
            SYSTEM,
            Message("user", "What is the capital of Italy?"),
            Message("assistant", capital(model, "Italy")),
        ]
        assert rows_for(lambda: reply(model, [*asked, Message("user", "Why?")])) < 20
    with llama(weights) as model:
        assert rows_for(lambda: capital(model, "Japan")) < 20
    [saved] = PREFIXES.entries()
    saved.write_bytes(saved.read_bytes()[:5000])
    with llama(weights) as model:
        assert "Tokyo" in capital(model, "Japan")
    assert saved.stat().st_size > 5000


def test_drafting_saves_passes_and_changes_nothing(weights, passes):
    line = "total = price * quantity + shipping_cost - discount\n"
    messages, results = [Message("user", "Go on."), Message("assistant", line * 4 + "total")], []
    for drafting in (False, True):
        with llama(weights, drafting=drafting) as model:
            passes.clear()
            results.append((reply(model, messages, 11)[0], len(passes)))
    assert results[0][0] == results[1][0] and results[1][1] < results[0][1]


def test_a_draft_repeats_what_followed_the_longest_match():
    assert [token for token, _ in Drafter([1, 2, 3, 4, 9, 2, 5, 1, 2]).draft(3)] == [3, 4, 9]


def test_replies_that_outgrow_the_cache_take_turns(weights):
    def count(start):
        messages = [
            Message("user", f"Count from {start}."),
            Message("assistant", f"{start}, {start + 1}, {start + 2},"),
        ]
        return reply(model, messages, 70)[0]

    with llama(weights, context=256) as model, ThreadPoolExecutor(4) as threads:
        texts = list(threads.map(count, [10, 30, 50, 70]))
    assert all(text.startswith(f" {n + 3}, {n + 4}, {n + 5}") for text, n in zip(texts, [10, 30, 50, 70], strict=True))


def test_closing_a_reply_stops_the_model(weights, passes):
    with llama(weights) as model:
        events = model.generate(Request(COUNT, max_tokens=900))
        next(events)
        events.close()
        assert "Paris" in capital(model, "France")
    assert sum(rows[0].sequence == 0 for rows in passes) < 50


def test_a_cache_is_bounded_and_never_holds_half_a_file(tmp_path, monkeypatch):
    def broken(path):
        path.write_bytes(b"half")
        raise OSError

    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path))
    cache = Cache("test", max_bytes=25)
    with pytest.raises(OSError):
        cache.get("broken", broken)
    for age, name in enumerate("abc"):
        os.utime(cache.get(name, lambda path: path.write_bytes(b"x" * 10)), (age, age))
    assert sorted(path.name for path in cache.folder.iterdir() if path.name != ".lock") == ["b", "c"]


def test_the_template_gets_no_date_and_no_thinking():
    source = (
        "{% if '/system_override' not in messages[0].content %}{{ strftime_now('%Y') }}{% endif %}"
        "{% generation %}think={{ enable_thinking }}{% endgeneration %}"
    )
    vocabulary = SimpleNamespace(bos="", eos="", controls=lambda _: set())
    assert ChatTemplate(source, False, vocabulary).prompt([SYSTEM, Message("user", "Hi")]) == "think=False"


def test_bad_models_are_named(tmp_path):
    with pytest.raises(InputError, match=r"missing\.gguf"):
        load_model(AgentSettings(model="local:missing.gguf"))
    (tmp_path / "junk.gguf").write_text("not a model")
    with pytest.raises(SetupError, match=r"junk\.gguf"):
        load_model(AgentSettings(model=f"local:{tmp_path}/junk.gguf"))
