"""Build the service image with no image registry, on a base made from this machine's Python. Linux only.

    python docker/build.py [TAG]

The base holds the libraries, so the build's own containers need no network. It is kept until the requirements change.
"""

import ctypes
import hashlib
import io
import logging
import subprocess
import sys
import tarfile
from pathlib import Path

import psutil
from requirements import requirements

import docker
from abacist.sandbox.image import build_from_host

ROOT = Path(__file__).parent.parent
SECCOMP = "libseccomp.so.2"


def main(tag: str = "abacist") -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    base = ["--build-arg", f"BASE={ensure_base(docker.from_env(timeout=1800))}"]
    offline = ["--network", "none", "--build-arg", "PIP_OPTIONS=--no-index --no-build-isolation"]
    subprocess.run(
        ["docker", "build", "-f", "docker/Dockerfile", "-t", tag, *base, *offline, "."], cwd=ROOT, check=True
    )


def ensure_base(client: docker.DockerClient) -> str:
    wanted = [*requirements(ROOT / "pyproject.toml"), "pip", "hatchling"]
    version = hashlib.sha256(" ".join([sys.version, *wanted]).encode()).hexdigest()[:12]
    libraries, base = f"abacist-libraries:{version}", f"abacist-base:{version}"
    if not client.images.list(libraries):
        build_from_host(client.api, libraries, wanted)
    if not client.images.list(base):
        client.images.build(fileobj=with_seccomp(libraries), custom_context=True, tag=base, forcerm=True)
    return base


def with_seccomp(image: str) -> io.BytesIO:
    """A build context that adds the jail's one system library, which Debian's images already have."""
    ctypes.CDLL(SECCOMP)
    library = next(Path(each.path) for each in psutil.Process().memory_maps() if SECCOMP in each.path)
    files = {SECCOMP: library.read_bytes(), "Dockerfile": f"FROM {image}\nCOPY {SECCOMP} /usr/local/lib/\n".encode()}
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    context.seek(0)
    return context


if __name__ == "__main__":
    main(*sys.argv[1:2])
