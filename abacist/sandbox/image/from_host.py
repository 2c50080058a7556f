"""Make an image without a registry, from this machine's Python and freshly installed wheels.

Only the interpreter, its standard library, a few shell tools and the shared libraries that they link to are copied.
Everything is assembled in a folder and imported as one layer, since each build step is slow on some storage drivers.
"""

import importlib.util
import logging
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from abacist.errors import SetupError
from abacist.paths import cache_dir

if TYPE_CHECKING:
    from docker.api import APIClient

log = logging.getLogger(__name__)

_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
_STDLIB = Path("usr/local", sys.platlibdir, Path(sysconfig.get_path("stdlib")).name)
_TOOLS = ("sh", "cat", "chmod", "chown", "cp", "echo", "env", "id", "ln", "ls", "mkdir", "mv", "rm", "sleep", "true")
_LEFT_OUT = shutil.ignore_patterns(
    *("site-packages", "dist-packages", "sitecustomize.py", "EXTERNALLY-MANAGED", "__pycache__", "config-*"),
    *("test", "idlelib", "lib2to3", "tkinter", "_tkinter*", "turtledemo"),
)
_ASSUMED_BY_WHEELS = ("libdl.so.2", "libgcc_s.so.1", "libpthread.so.0", "librt.so.1", "libstdc++.so.6", "libutil.so.1")
# One to a line, since Podman takes the rest of a line for the value.
_ENVIRONMENT = ("ENV PATH=/usr/local/bin:/bin", "ENV LD_LIBRARY_PATH=/usr/local/lib", "ENV LANG=C.UTF-8")


def build_from_host(
    api: "APIClient",
    tag: str,
    requirements: Sequence[str] = (),
    changes: Sequence[str] = (),
    folders: Mapping[str, Path] | None = None,
) -> None:
    """Make the image `tag`, with Python under /usr/local. With no requirements it can stand in for python:slim.

    `requirements` are arguments of `pip install`, and `changes` are Dockerfile lines such as `USER 1000`.
    `folders` maps paths in the image to the folders that are copied there.
    The caller keeps two processes from building one tag at once. A build that was cut short keeps its packages.
    """
    if sys.platform != "linux":
        raise SetupError("Only Linux can build the image without a registry. Pass --image, or --base-image.")
    folder = cache_dir() / "image-builds" / re.sub(r"\W", "-", f"{tag}-{_PYTHON}")
    root = folder / "root"
    shutil.rmtree(root, ignore_errors=True)
    _install_packages(requirements, folder / "packages")
    log.info("Copying this machine's Python into the image")
    _copy_python(root)
    shutil.copytree(folder / "packages", root / _STDLIB / "site-packages", copy_function=_link)
    _copy_system_files(root)
    for target, source in (folders or {}).items():
        shutil.copytree(source, root / target.lstrip("/"))
    log.info("Compiling the image's Python files")
    # Test data and templates don't all compile, and needn't.
    compile_all = ["-m", "compileall", "-qq", "-j0", "-x", "/tests/", "-s", str(root), "-p", "/", str(root / _STDLIB)]
    subprocess.run([sys.executable, "-I", *compile_all], check=False, capture_output=True)
    log.info("Importing the image into Docker")
    _import(api, root, tag, [*_ENVIRONMENT, 'CMD ["python3"]', *changes])
    shutil.rmtree(folder)


def _link(source: str, target: str) -> None:
    Path(target).hardlink_to(source)


def _install_packages(requirements: Sequence[str], target: Path) -> None:
    if target.exists():
        return
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    if requirements:
        log.info("Installing the image's libraries")
        _run_installer([*_installer(), "--only-binary", ":all:", "--target", str(partial), *requirements])
    shutil.rmtree(partial / "bin", ignore_errors=True)  # its scripts name this machine's interpreter
    for package in ("matplotlib", "mpl_toolkits", "pandas", "scipy", "statsmodels", "sympy"):
        for tests in list((partial / package).rglob("tests")):
            shutil.rmtree(tests, ignore_errors=True)
    partial.rename(target)


def _installer() -> list[str]:
    """An environment made by uv has no pip, but Python usually carries one as a wheel."""
    install = ["install", "--no-compile", "--ignore-installed", "--no-warn-conflicts", "--progress-bar", "off"]
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", *install]
    if wheel := next(Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled").glob("pip-*.whl"), None):
        return [sys.executable, str(wheel / "pip"), *install]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", sys.executable, "--link-mode", "copy"]
    raise SetupError("Building the image without a registry needs pip or uv. Install either, or pass --image.")


def _run_installer(command: list[str]) -> None:
    lines = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as installer:
        for line in installer.stdout or ():
            lines.append(line)
            if line.startswith(("Collecting", "Installing", "Installed")):
                log.info("  %s", line.split(" (from")[0].strip())
    if installer.returncode:
        raise SetupError("Couldn't install the image's libraries:\n" + "".join(lines[-8:]).rstrip())


def _copy_python(root: Path) -> None:
    shutil.copytree(sysconfig.get_path("stdlib"), root / _STDLIB, ignore=_LEFT_OUT, ignore_dangling_symlinks=True)
    (root / _STDLIB / "dist-packages").symlink_to("site-packages")  # where Debian's Python looks
    _copy(Path(sys.executable), root / "usr/local/bin" / _PYTHON)
    for name in ("python", "python3"):
        (root / "usr/local/bin" / name).symlink_to(_PYTHON)


def _copy_system_files(root: Path) -> None:
    tools = {name: Path(found) for name in _TOOLS if (found := shutil.which(name, path="/usr/bin:/bin"))}
    for name, tool in tools.items():
        _copy(tool, root / "bin" / name)
    # The originals are asked, since some find their libraries by a path relative to themselves.
    extensions = Path(sysconfig.get_path("stdlib"), "lib-dynload").glob("*.so")
    binaries = [Path(sys.executable).resolve(), *tools.values()]
    binaries += [each for each in extensions if (root / _STDLIB / "lib-dynload" / each.name).exists()]
    binaries += (root / _STDLIB / "site-packages").rglob("*.so")
    _copy_shared_libraries(binaries, root)
    for name in ("etc", "tmp", "root"):
        (root / name).mkdir()
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/nonexistent:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\nnogroup:x:65534:\n")


def _copy_shared_libraries(binaries: list[Path], root: Path) -> None:
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    found = dict(re.findall(r"^\t(\S+) (?:=> (/.*) )?\(0x", listing, re.MULTILINE))
    beside_libc = (Path(found.get("libc.so.6", "/lib/libc")).with_name(name) for name in _ASSUMED_BY_WHEELS)
    for name, path in ({each.name: str(each) for each in beside_libc if each.exists()} | found).items():
        if name.startswith("/"):  # the loader, which programs name by its full path
            _copy(Path(name), root / name[1:])
        elif path and not Path(path).resolve().is_relative_to(root.resolve()):
            _copy(Path(path), root / "usr/local/lib" / name)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def _import(api: "APIClient", root: Path, tag: str, changes: list[str]) -> None:
    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = ""
        entry.mtime = int(entry.mtime)  # as a .pyc file records it
        entry.mode = 0o1777 if entry.name == "./tmp" else 0o755 if entry.isdir() or entry.mode & 0o100 else 0o644
        return entry

    with tempfile.NamedTemporaryFile(dir=root.parent) as archive:
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.add(root, ".", filter=anonymous)
        archive.flush()
        reply = api.import_image_from_file(archive.name, repository=tag, changes=changes)
    if '"error"' in reply:
        raise SetupError(f"Docker couldn't import the image: {reply.strip()}")
