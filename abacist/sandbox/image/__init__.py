"""Find the sandbox image, or build it from the recipe in this folder."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from abacist.errors import SetupError
from abacist.paths import cache_dir
from abacist.sandbox.image.from_host import build_from_host

if TYPE_CHECKING:
    from docker.api import APIClient

log = logging.getLogger(__name__)

_RECIPE = Path(__file__).parent
HOST_BASE = "host"
FONTS = _RECIPE / "fonts"
FONTS_IN_IMAGE = "/usr/local/share/abacist/fonts"


def default_tag(packages: Sequence[str] = ()) -> str:
    """The tag follows the recipe, so a release that changes it builds a new image."""
    recipe = "".join((_RECIPE / name).read_text() for name in ("Dockerfile", "requirements.txt"))
    return "abacist-sandbox:" + hashlib.sha256(",".join([recipe, *packages]).encode()).hexdigest()[:12]


def ensure_own_image(api: "APIClient", name: str) -> None:
    if fault := _fetch(api, name):
        raise SetupError(f"The image {name} isn't on this machine and couldn't be pulled: {fault}")


def ensure_built(api: "APIClient", tag: str, base: str, packages: Sequence[str] = ()) -> None:
    if _exists(api, tag):
        return
    from filelock import FileLock, Timeout

    cache_dir().mkdir(parents=True, exist_ok=True)
    lock = FileLock(cache_dir() / "sandbox-image.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Waiting for another process to finish building the sandbox image")
        lock.acquire()
    try:
        if not _exists(api, tag):
            _build(api, tag, base, packages)
    finally:
        lock.release()


def _build(api: "APIClient", tag: str, base: str, packages: Sequence[str]) -> None:
    log.info("Building the sandbox image %s. This happens once, and takes a few minutes.", tag)
    if base != HOST_BASE:
        if not (fault := _fetch(api, base)):
            return _build_from_dockerfile(api, tag, base, packages)
        log.info("Couldn't pull %s, so this machine's Python takes its place (%s)", base, fault)
    requirements = ["-r", str(_RECIPE / "requirements.txt"), *packages]
    return build_from_host(api, tag, requirements, ["USER 65534:65534"], {FONTS_IN_IMAGE: FONTS})


def _build_from_dockerfile(api: "APIClient", tag: str, base: str, packages: Sequence[str]) -> None:
    lines: list[str] = []
    # The base is here already. The SDK would ask every credential helper, and one that is broken would stop it.
    api._set_auth_headers = lambda headers: None
    arguments = {"BASE": base, "PACKAGES": " ".join(packages)}
    for event in api.build(str(_RECIPE), tag, buildargs=arguments, forcerm=True, rm=True, decode=True):
        if "error" in event:
            raise SetupError(
                f"Couldn't build the sandbox image: {event['error']}\n{''.join(lines[-6:])}"
                f"If containers can't reach a package index from here, try --base-image {HOST_BASE}."
            )
        lines.append(event.get("stream", ""))
        if lines[-1].startswith(("Step", "Collecting", "Installing")):
            log.info("  %s", lines[-1].strip()[:100])


def _exists(api: "APIClient", name: str) -> bool:
    from docker.errors import NotFound

    try:
        api.inspect_image(name)
    except NotFound:
        return False
    return True


def _fetch(api: "APIClient", name: str) -> str | None:
    """Pull the image unless it is here, and return what went wrong, if anything did."""
    from docker.errors import APIError

    if _exists(api, name):
        return None
    log.info("Pulling %s", name)
    try:
        return next((event["error"] for event in _pull(api, name) if "error" in event), None)
    except APIError as error:
        return str(error.explanation)


def _pull(api: "APIClient", name: str) -> Iterator[dict[str, str]]:
    from docker.credentials import StoreError
    from docker.errors import APIError, DockerException

    try:
        return api.pull(name, stream=True, decode=True)
    except APIError:
        raise
    except (DockerException, StoreError, OSError, ValueError, KeyError) as error:
        log.warning("Docker's credential helper failed, so %s is pulled without logging in: %s", name, error)
        return api.pull(name, stream=True, decode=True, auth_config={})
