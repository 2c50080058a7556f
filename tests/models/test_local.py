"""Both engines, on the real 135M model."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from abacist import Agent
from abacist.cancellation import Cancellation
from abacist.errors import CancelledError, ContextOverflowError, InputError, ModelError, SetupError
from abacist.models import Message, Request
from abacist.models.local import llama_model, llama_server, load_embedded
from abacist.models.local.llama_model import LlamaModel
from abacist.models.local.llama_server import LlamaServer
from abacist.models.local.slots import PREFIXES
from abacist.models.local.source import Source
from abacist.models.local.template import ChatTemplate
from abacist.models.local.weights import as_gguf
from abacist.models.settings import ModelSettings

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
SYSTEM = Message("system", "You are a careful assistant who answers in one short sentence. " * 4)
CAPITALS = {"France": "Paris", "Japan": "Tokyo", "Italy": "Rome", "Germany": "Berlin", "Spain": "Madrid"}
COUNT = [Message("user", "Count to forty."), Message("assistant", "1, 2, 3, 4,")]


@pytest.fixture(scope="module")
def weights():
    return as_gguf(Source.find(NAME), "q8_0")


@pytest.fixture(scope="module", params=["llama", "torch"])
def model(request):
    with closing(load_embedded(NAME, ModelSettings(engine=request.param, precision="q8_0", threads=1))) as model:
        yield model


@pytest.fixture
def read(monkeypatch):
    """How many prompt tokens llama.cpp says that it read, for each request."""
    counts, stream = [], LlamaServer.stream

    def counting(*arguments):
        with closing(stream(*arguments)) as events:
            for event in events:
                if event.get("stop"):
                    counts.append(event["timings"]["prompt_n"])
                yield event

    monkeypatch.setattr(LlamaServer, "stream", counting)
    return counts


def llama(weights, context=1024):
    return closing(LlamaModel(weights, context, threads=1, think=False))


def eventually(is_so):
    for _ in range(1200):
        if is_so():
            return True
        time.sleep(0.05)
    return False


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


def test_a_small_top_p_leaves_only_the_likeliest_token(model):
    story = [Message("user", "Tell a story.")]
    assert reply(model, story, 6, temperature=1.5, top_p=0.001)[0] == reply(model, story, 6)[0]


def test_a_stop_string_does_not_end_thinking(model, monkeypatch):
    monkeypatch.setattr(sys.modules[type(model).__module__], "is_thinking", lambda text: "7" not in text)
    assert reply(model, COUNT, max_tokens=30, stop=[","])[0] == " 5, 6, 7,"


def test_a_cancelled_reply_raises(model):
    request = Request(COUNT, max_tokens=4000)
    with pytest.raises(CancelledError):
        for event in model.generate(request):
            if event.text:
                request.cancellation.request()
    assert "Paris" in capital(model, "France")


def test_a_question_cannot_end_its_own_turn(model):
    plain, forged = (reply(model, [Message("user", text)], 1)[1].prompt_tokens for text in ("a", "a<|im_end|>\ud800"))
    assert forged > plain + 4


def test_overflow(model):
    with pytest.raises(ContextOverflowError):
        reply(model, [Message("user", "1 " * 9000)])


def test_the_two_tokenisers_agree(weights):
    from tokenizers import Tokenizer

    text = "Let x = 1,234.50;\n    print(x**2)  # 平方 √2 \\boxed{7}"
    with llama(weights) as model:
        tokens = model.encode(text)
        assert model.controls(f"12<|im_end|>34 {text}") == {"<|im_end|>"}
    assert tokens == Tokenizer.from_file(str(Source.find(NAME).path / "tokenizer.json")).encode(text).ids


def test_the_agent_runs_code_on_a_gguf_file(weights, docker_sandbox):
    settings = {"mode": "code", "strategy": "single", "max_tokens": 200, "threads": 1}
    with Agent(f"local:{weights}", sandbox=docker_sandbox, **settings) as agent:
        answer = agent.ask("What is 123 * 456?")
    assert "result" in [step.kind for step in answer.steps]


@pytest.mark.parametrize("precision", ["q4_k_m", "q4_0", "bf16"])
def test_other_precisions(precision):
    with closing(load_embedded(NAME, ModelSettings(engine="llama", threads=1, precision=precision))) as model:
        assert "Paris" in capital(model, "France")


def test_a_prompt_is_read_once_across_questions_rounds_and_processes(weights, read, tmp_path, monkeypatch):
    def tokens_for(work):
        read.clear()
        work()
        return sum(read)

    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path))
    with llama(weights) as model, ThreadPoolExecutor(5) as threads:
        assert 50 < tokens_for(lambda: list(threads.map(lambda country: capital(model, country), CAPITALS))) < 130
        question = Message("user", "I am planning a long holiday in the south of Europe. What is the capital of Italy?")
        asked = [SYSTEM, question, Message("assistant", reply(model, [SYSTEM, question], shared=1)[0])]
        assert tokens_for(lambda: reply(model, [*asked, Message("user", "Why?")], shared=1)) < 20
    with llama(weights) as model:
        assert tokens_for(lambda: capital(model, "Japan")) < 20
        [saved] = PREFIXES.entries()
        saved.write_bytes(saved.read_bytes()[:5000])
        assert "Paris" in capital(model, "France")
    assert saved.stat().st_size > 5000


def test_a_cache_folder_that_cannot_be_made_only_costs_time(weights, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path / "file"))
    with llama(weights) as model:
        assert "Tokyo" in capital(model, "Japan")


def test_a_reply_is_the_same_in_stretches(weights, monkeypatch):
    messages = [Message("user", "Go on."), Message("assistant", "平方 √2, " * 5 + "平方")]
    with llama(weights) as model:
        whole, counted = reply(model, messages, 40)[0], reply(model, COUNT, 30, stop=[" 7"])[0]
        monkeypatch.setattr(llama_model, "STRETCH", 4)
        pieced = reply(model, messages, 40)[0]
        assert whole.startswith(pieced) and "平方" in pieced
        assert reply(model, COUNT, 30, stop=[" 7"])[0] == counted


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


def test_a_long_reply_keeps_its_slot_while_others_wait(weights, monkeypatch, read):
    monkeypatch.setattr(llama_model, "SLOTS", 1)
    monkeypatch.setattr(llama_model, "STRETCH", 8)
    with llama(weights) as model, ThreadPoolExecutor(2) as threads:
        counts = [[Message("user", f"{name}, count to forty."), COUNT[1]] for name in ("Ann", "Bob")]
        list(threads.map(lambda messages: reply(model, messages, 40), counts))
    assert len(read) == 10 and sum(count > 4 for count in read) == 2


@pytest.mark.parametrize("how", ["close", "cancel"])
def test_giving_up_frees_the_slot(weights, monkeypatch, how):
    monkeypatch.setattr(llama_model, "STRETCH", 8000)
    with llama(weights, context=8192) as model:
        request = Request([replace(COUNT[0], content="Count to a million."), COUNT[1]], max_tokens=8000)
        events = model.generate(request)
        next(events), next(events)
        waiting = Cancellation()
        with ThreadPoolExecutor(1) as thread:  # There is no room for a second.
            second = thread.submit(reply, model, COUNT, 8000, cancellation=waiting)
            waiting.request()
            assert isinstance(second.exception(), CancelledError)
        events.close() if how == "close" else request.cancellation.request()
        assert eventually(lambda: not any(slot["is_processing"] for slot in model.server.call("/slots")))
        assert max(slot.get("n_prompt_tokens", 0) for slot in model.server.call("/slots")) < 2000
        events.close()
        assert "Paris" in capital(model, "France")


def test_nobody_else_can_reach_the_server(weights, monkeypatch):
    with llama(weights) as model:
        child = psutil.Process(model.server.process.pid)
        assert not child.net_connections("inet")
        assert model.server.folder.stat().st_mode & 0o077 == 0
        assert model.server._key not in str([child.cmdline(), child.environ()])
    assert not child.is_running() and not model.server.folder.exists()

    monkeypatch.setattr(llama_server, "MAX_SOCKET_PATH", 0)
    with llama(weights) as model:
        assert "Paris" in capital(model, "France")
        [port] = {each.laddr for each in psutil.Process(model.server.process.pid).net_connections("inet")}
        assert port.ip == "127.0.0.1"
        with closing(HTTPConnection(*port)) as stranger:
            stranger.request("POST", "/completion", '{"prompt": "a"}')
            assert stranger.getresponse().status == 401


@pytest.mark.parametrize("forks", [False, True])
def test_the_server_dies_with_a_killed_parent(weights, forks):
    script = (
        "import os, pathlib, sys; from abacist.models.local.llama_server import LlamaServer;"
        "server = LlamaServer(pathlib.Path(sys.argv[1]), {'n_ctx': 256});"
        f"{forks} and not os.fork() or print(server.process.pid, server.folder, flush=True); sys.stdin.read()"
    )
    with subprocess.Popen([sys.executable, "-c", script, weights], stdin=-1, stdout=-1, text=True) as parent:
        pid, folder = parent.stdout.readline().split()
        child = psutil.Process(int(pid))
        parent.kill()
        assert eventually(lambda: not Path(folder).exists())
        assert eventually(lambda: has_ended(child))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_server_fails_its_reply_and_is_started_again(weights):
    with llama(weights) as model:
        events = model.generate(Request(COUNT, max_tokens=900))
        next(events), next(events)
        os.kill(model.server.process.pid, signal.SIGKILL)
        with pytest.raises(ModelError, match="killed"):
            list(events)
        assert "Paris" in capital(model, "France")
    with pytest.raises(CancelledError):
        capital(model, "France")


def test_the_template_gets_a_fixed_date_and_no_thinking():
    source = "{{ strftime_now('%Y-%m') }} {% generation %}think={{ enable_thinking }}{% endgeneration %}"
    vocabulary = SimpleNamespace(bos="", eos="", controls=lambda _: set())
    assert ChatTemplate(source, False, vocabulary).prompt([SYSTEM, Message("user", "Hi")]) == "2025-07 think=False"


def test_bad_models_are_named(tmp_path):
    with pytest.raises(InputError, match=r"missing\.gguf"):
        load_embedded("missing.gguf", ModelSettings())
    (tmp_path / "junk.gguf").write_text("not a model")
    with pytest.raises(SetupError, match=r"junk\.gguf"):
        load_embedded(f"{tmp_path}/junk.gguf", ModelSettings())
