"""The sandbox as programs use it: from an event loop, with paths, and with files that come later."""

import asyncio

import pytest

from abacist.errors import InputError, SetupError
from abacist.sandbox import File, Sandbox, image
from abacist.sandbox.settings import SandboxOptions, SandboxSettings


def test_files_are_a_path_or_a_list_and_may_come_later(docker_sandbox, tmp_path):
    (path := tmp_path / "n.txt").write_text("21")
    for files in (path, str(path), [path], File.read(path)):
        assert docker_sandbox.run("open('n.txt').read()", files).value == "'21'"
    with docker_sandbox.session(path) as session:
        session.run("n = int(open('n.txt').read())")
        session.add_files(File("n.txt", b"2"))
        result = session.run("n * int(open('n.txt').read())")
    assert (result.value, result.files) == ("42", ())
    with pytest.raises(InputError, match="path"):
        docker_sandbox.run("1", b"n.txt")


def test_from_an_event_loop_and_cancelled(docker_sandbox):
    async def until_busy(count):
        while docker_sandbox.stats().busy != count:
            await asyncio.sleep(0.02)

    async def main():
        async with docker_sandbox.session() as session:
            await session.run_async("n = 21")
            assert (await session.run_async("2 * n")).value == "42"
        await until_busy(0)
        spinning = asyncio.create_task(docker_sandbox.run_async("while True: pass", timeout=600))
        await until_busy(1)
        spinning.cancel()
        await until_busy(0)

    asyncio.run(asyncio.wait_for(main(), 120))


def test_every_setting_is_a_typed_keyword():
    assert set(SandboxOptions.__annotations__) == set(SandboxSettings.model_fields)


def test_packages_make_an_image_of_their_own_and_are_named():
    listed, typed = Sandbox(packages=["NetworkX", "six==1.16.0"]), Sandbox(packages="six==1.16.0, networkx")
    assert listed.settings.packages == typed.settings.packages == "networkx,six==1.16.0"
    assert image.default_tag(listed.settings.package_list) != image.default_tag()
    assert {"numpy", "networkx", "six"} <= set(listed.libraries)
    with pytest.raises(SetupError, match="--packages needs Docker"):
        Sandbox(backend="jail", packages="six").run("1")


@pytest.mark.parametrize("packages", ["--index-url=x", "./mine", "a;b", "$(id)", "git+https://x", "mine.whl"])
def test_a_package_is_only_a_name(packages):
    with pytest.raises(InputError, match="not a package"):
        Sandbox(packages=packages)
