"""A model that says what a test tells it to: in this process, or behind a real OpenAI-compatible server."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from abacist.models import Finish, Piece

SILENCE = object()
"""A server's reply that never begins. It ends when the client hangs up."""


class Script:
    """Gives the replies in turn and then repeats the last. A reply that is a function is called with the request."""

    def __init__(self, *replies):
        self.replies = replies
        self.requests = []
        self._lock = threading.Lock()

    def next(self, request):
        with self._lock:
            reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
            self.requests.append(request)
        return reply(request) if callable(reply) else reply


class ScriptedModel(Script):
    """A reply is a string, an error to raise, or an iterable of the model's events."""

    context_tokens = 8192

    def generate(self, request):
        reply = self.next(request)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, str):
            reply = [*(Piece(reply[start : start + 3]) for start in range(0, len(reply), 3)), Finish(100, 10)]
        yield from reply

    def close(self):
        pass

    def told(self, call=-1):
        """The last message of a request."""
        return self.requests[call].messages[-1].content


@dataclass
class Refusal:
    status: int
    error: dict | list
    """A list is sent as it is, and a dict under the key `error`."""
    headers: dict = field(default_factory=dict)


def chunk(finish=None, logprobs=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish, "logprobs": logprobs}]}


def chunks(text, request):
    """As OpenAI streams a reply: without the stop string, and with the usage last, if that was asked for."""
    text = text[: min((text.find(stop) for stop in request.get("stop", ()) if stop in text), default=len(text))]
    yield chunk(content=text)
    yield chunk("stop")
    if request.get("stream_options", {}).get("include_usage"):
        yield {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}}


class ScriptedServer(Script):
    """On loopback, for use in `with`. A request is its JSON body; a reply is a string, a `Refusal`,
    chunks, or a dict to send whole."""

    def __enter__(self):
        self.keys, self.paths, self.headers = [], [], []
        self.hung_up = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"object": "list", "data": [{"id": "scripted", "object": "model"}]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        script = self.server.script
        script.keys.append(self.headers["Authorization"])
        script.paths.append(self.path)
        script.headers.append(self.headers)
        reply = script.next(request)
        if reply is SILENCE:
            self.rfile.read(1)
            script.hung_up.set()
            return
        if isinstance(reply, Refusal):
            body = reply.error if isinstance(reply.error, list) else {"error": reply.error}
            self._send(reply.status, body, reply.headers)
            return
        if isinstance(reply, dict):
            self._send(200, reply)
            return
        with suppress(ConnectionError):
            self._begin(200, {"Content-Type": "text/event-stream"})
            for each in chunks(reply, request) if isinstance(reply, str) else reply:
                self.wfile.write(f"data: {json.dumps(each)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    def _send(self, status, body, headers=()):
        self._begin(status, {"Content-Type": "application/json", **dict(headers)})
        self.wfile.write(json.dumps(body).encode())

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
