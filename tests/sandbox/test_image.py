"""Building and finding images. The only registry here is a mock on loopback, which has nothing."""

import contextlib
import http.server
import sys
import threading
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import docker
from abacist.errors import SetupError
from abacist.sandbox import image
from abacist.sandbox.image import from_host
from tests.sandbox.conftest import leaving_nothing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux builds without a registry")


@pytest.fixture(scope="module")
def api():
    with contextlib.closing(docker.from_env()) as client:
        yield client.api


@pytest.fixture(scope="module")
def new_tag(api):
    tags = []
    yield lambda: tags.append(f"abacist-test:{uuid.uuid4().hex}") or tags[-1]
    for tag in reversed(tags):
        with contextlib.suppress(docker.errors.NotFound):
            api.remove_image(tag, force=True)


@pytest.fixture(scope="module")
def empty_registry():
    class Nothing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Nothing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def small_image(api, new_tag, empty_registry, tmp_path_factory):
    """Built from a recipe of one tiny wheel: cut short once, then by two callers at once."""
    folder = tmp_path_factory.mktemp("recipe")
    wheel = folder / "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny/__init__.py", "ANSWER = 42")
        archive.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("tiny-1.dist-info/RECORD", "")
    (folder / "requirements.txt").write_text(f"--no-index\n{wheel}")
    tag, messages = new_tag(), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ABACIST_CACHE_DIR", str(folder / "cache"))
        patch.setattr(image, "_RECIPE", folder)
        for module in (image, from_host):
            patch.setattr(module.log, "info", lambda text, *values: messages.append(text % values))
        with pytest.MonkeyPatch.context() as cut, pytest.raises(SystemExit):
            cut.setattr(from_host, "_copy_python", sys.exit)
            image.ensure_built(api, tag, "host")
        wheel.unlink()
        with ThreadPoolExecutor() as threads:
            list(threads.map(lambda _: image.ensure_built(api, tag, f"{empty_registry}/python:slim"), range(2)))
    return tag, "\n".join(messages)


def test_a_build_resumes_and_happens_once(small_image):
    _, log = small_image
    assert log.count("Installing the image's libraries") == log.count("Importing the image") == 1
    assert "Waiting for another process" in log
    assert "this machine's Python takes its place" in log


def test_an_image_holds_python_and_its_recipe_and_nothing_else(small_image):
    with leaving_nothing(backend="docker", image=small_image[0], timeout=60) as sandbox:
        assert sandbox.check().image == small_image[0]
        assert sandbox.run("import ssl, sqlite3, tiny\ntiny.ANSWER").value == "42"
        assert sandbox.run("import numpy").stderr.endswith("the libraries are: tiny.\n")
        assert (
            sandbox.run("import os\nsorted(os.listdir('/usr')), os.path.exists('/home')").value == "(['local'], False)"
        )


def test_an_images_entrypoint_user_and_volumes_do_not_apply(api, small_image, new_tag):
    tag = new_tag()
    created = api.create_container(small_image[0])
    api.commit(created, *tag.split(":"), changes='ENTRYPOINT ["false"]\nUSER root\nVOLUME /data')
    api.remove_container(created)
    with leaving_nothing(backend="docker", image=tag, timeout=60) as sandbox:
        assert sandbox.run("import os\nos.getuid(), os.statvfs('/data').f_flag & os.ST_RDONLY").value == "(65534, 1)"


def test_an_image_that_cannot_be_had(empty_registry):
    name = f"{empty_registry}/mine:1"
    with (
        leaving_nothing(backend="docker", image=name) as sandbox,
        pytest.raises(SetupError, match="couldn't be pulled"),
    ):
        sandbox.run("1")


def test_a_failed_dockerfile_build_says_why(api, small_image, new_tag, tmp_path, monkeypatch):
    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path))
    with pytest.raises(SetupError, match="No module named pip"):
        image.ensure_built(api, new_tag(), base=small_image[0])


@pytest.mark.parametrize("helper", [None, "echo 'no keyring' && exit 1", "echo junk"], ids=["gone", "fails", "junk"])
@pytest.mark.filterwarnings("ignore:docker-credential")
def test_a_broken_credential_helper_stops_no_pull_and_no_build(
    small_image, empty_registry, tmp_path, monkeypatch, helper
):
    if helper:
        (tmp_path / "docker-credential-broken").write_text(f"#!/bin/sh\n{helper}\n")
        (tmp_path / "docker-credential-broken").chmod(0o755)
    (tmp_path / "config.json").write_text('{"credsStore": "broken"}')
    (tmp_path / "Dockerfile").write_text("ARG BASE\nFROM ${BASE}\n")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("ABACIST_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(image, "_RECIPE", tmp_path)
    with contextlib.closing(docker.from_env()) as client:
        with pytest.raises(SetupError, match="couldn't be pulled"):  # the registry's answer, not the helper's
            image.ensure_own_image(client.api, f"{empty_registry}/mine:1")
        image.ensure_built(client.api, tag := f"abacist-test:{uuid.uuid4().hex}", base=small_image[0])
        client.api.remove_image(tag)


def test_an_environment_without_pip_borrows_the_one_that_python_carries(monkeypatch):
    monkeypatch.setattr(from_host.importlib.util, "find_spec", lambda name: None)
    installer = from_host._installer()
    assert Path(installer[1]).parent.suffix == ".whl" or Path(installer[0]).name == "uv"
    from_host._run_installer([*installer, "--help"])


def test_the_recipe_in_the_docker_folder_is_the_one_in_the_package():
    assert (Path(__file__).parents[2] / "docker/sandbox/Dockerfile").samefile(image._RECIPE / "Dockerfile")
