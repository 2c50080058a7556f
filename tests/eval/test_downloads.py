import functools
import hashlib
import io
import re
import tarfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from abacist.errors import SetupError
from abacist.eval import formats
from abacist.eval.datasets import load_dataset
from abacist.eval.downloads import Source, fetch
from abacist.eval.published import PUBLISHED, Part, Published
from abacist.eval.settings import EvalSettings


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve some bytes on loopback, and give their source."""
    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()

    def publish(name, content, members=()):
        (tmp_path / name).write_bytes(content)
        return Source(f"http://127.0.0.1:{server.server_port}/{name}", hashlib.sha256(content).hexdigest(), members)

    yield publish
    server.shutdown()
    server.server_close()


def test_a_named_set_is_downloaded_once(publish, tmp_path, monkeypatch):
    source = publish("test.jsonl", b'{"question": "Q?", "answer": "#### 7"}\n')
    monkeypatch.setitem(PUBLISHED, "gsm8k", Published(formats.read_gsm8k, {"test": [Part("test.jsonl", source)]}))
    first = load_dataset("gsm8k", EvalSettings())
    (tmp_path / "test.jsonl").unlink()
    assert load_dataset("gsm8k", EvalSettings()).digest == first.digest
    assert [question.gold for question in first.questions()] == ["7"]


def test_only_the_named_members_of_an_archive_are_kept(publish):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name in ("data/test/wanted.csv", "data/test/other.csv"):
            member = tarfile.TarInfo(name)
            member.size = 2
            archive.addfile(member, io.BytesIO(b"hi"))
    folder = fetch(publish("data.tar", packed.getvalue(), ("data/test/wanted.csv",)))
    assert {path.name: path.read_text() for path in folder.glob("[!.]*")} == {"wanted.csv": "hi"}


def test_a_changed_or_missing_file_is_refused_and_not_cached(publish, tmp_path):
    source = publish("test.jsonl", b"whole")
    (tmp_path / "test.jsonl").write_bytes(b"who")
    with pytest.raises(SetupError, match="SHA-256 differs"):
        fetch(source)
    (tmp_path / "test.jsonl").unlink()
    with pytest.raises(SetupError, match=r"Can't download .* use --data"):
        fetch(source)
    assert (fetch(publish("test.jsonl", b"whole")) / "test.jsonl").read_bytes() == b"whole"


def test_every_source_is_pinned_to_a_commit_and_a_hash():
    for part in (part for published in PUBLISHED.values() for parts in published.splits.values() for part in parts):
        assert re.fullmatch(r"https://.+/[0-9a-f]{40}/.+", part.source.url)
        assert re.fullmatch(r"[0-9a-f]{64}", part.source.sha256)
        assert any(name.endswith(f"/{part.name}") for name in part.source.members or [part.source.url])
