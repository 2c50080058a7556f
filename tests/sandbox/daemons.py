"""Other people's Docker, played by a proxy in front of this machine's that changes what passes through it."""

import json
import os
import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import docker


class RefusalError(Exception):
    """Raised by a quirk, to answer with Docker's kind of error."""


@contextmanager
def proxy(path, create=lambda request: None, replies=None):
    """`create` may change or refuse a new container. `replies` maps the end of a path to what changes its JSON."""
    upstream = docker.from_env().api._custom_adapter.socket_path

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(OSError), socket.socket(socket.AF_UNIX) as daemon:
                head, body = _read_message(self.rfile)
                if not head:
                    return
                target = head.split()[1].decode().partition("?")[0]
                if target.endswith("/containers/create"):
                    try:
                        create(request := json.loads(body))
                    except RefusalError as refusal:
                        self._answer(500, {"message": str(refusal)})
                        return
                    body = json.dumps(request).encode()
                    head = re.sub(rb"(?i)content-length: \d+", b"Content-Length: %d" % len(body), head)
                daemon.connect(upstream)
                if change := next((each for end, each in (replies or {}).items() if re.search(end, target)), None):
                    daemon.sendall(head.replace(b"HTTP/1.1", b"HTTP/1.0") + body)
                    change(reply := json.loads(daemon.makefile("rb").read().partition(b"\r\n\r\n")[2]))
                    self._answer(200, reply)
                    return
                daemon.sendall(head.replace(b"keep-alive", b"close") + body)
                threading.Thread(target=_pump, args=(self.connection, daemon), daemon=True).start()
                _pump(daemon, self.connection)

        def _answer(self, status, value):
            body = json.dumps(value).encode()
            self.wfile.write(b"HTTP/1.1 %d -\r\nConnection: close\r\nContent-Length: %d\r\n\r\n" % (status, len(body)))
            self.wfile.write(body)

    with socketserver.ThreadingUnixStreamServer(os.fspath(path), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"unix://{path}"
        server.shutdown()


def _read_message(stream):
    head = b""
    while (line := stream.readline()) and (head := head + line) and line != b"\r\n":
        pass
    length = re.search(rb"(?i)content-length: (\d+)", head)
    return head, stream.read(int(length[1])) if length else b""


def _pump(source, target):
    with suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
