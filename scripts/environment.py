"""Bring `.venv` up to what a command needs, then run the command from it.

Each stage is recorded when it ends, so an interrupted set-up goes on where it stopped.
"""

import fcntl
import os
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
DONE = VENV / "abacist-done"
LOCK_FILE = "constraints.txt"


def main(program: str, arguments: list[str]) -> None:
    recipe = zlib.crc32(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + (ROOT / LOCK_FILE).read_bytes())
    marks = {stage: DONE / f"{stage}-{recipe:08x}" for stage in stages_for(program, arguments)}
    if not (PYTHON.exists() and all(mark.exists() for mark in marks.values())):
        with Path(__file__).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # A second command waits for the first one's set-up.
            if not PYTHON.exists():
                shutil.rmtree(DONE, ignore_errors=True)
            for stage, mark in marks.items():
                if not mark.exists():
                    set_up(stage)
                    DONE.mkdir(exist_ok=True)
                    mark.touch()
    os.execv(VENV / "bin" / program, [VENV / "bin" / program, *arguments])


def stages_for(program: str, arguments: list[str]) -> list[str]:
    if program != "abacist":
        return ["venv", "core", "torch", "server", "ray", "train", "dev"]
    command = arguments[0] if arguments and "--help" not in arguments else ""
    from_words = command == "solve" and ("--words" in arguments or bool(os.environ.get("ABACIST_WORDS")))
    trains = command == "train" and len(arguments) > 1
    tunes = (trains and "words" in arguments) or (from_words and bool(setting("adapter", arguments)))
    asks = from_words or command in ("ask", "chat", "eval", "serve", "mcp", "doctor")
    needed = {
        "torch": trains or tunes or (asks and uses_torch(arguments)),
        "train": tunes,
        "server": command in ("serve", "mcp"),
        "ray": command == "eval" and bool(setting("ray", arguments)),
    }
    return ["venv", "core", *(stage for stage in needed if needed[stage])]


def uses_torch(arguments: list[str]) -> bool:
    """llama.cpp runs a GGUF file and the SmolLM family. A model that this misjudges names the command to run."""
    model = setting("model", arguments).lower()
    endpoint = setting("base-url", arguments) or os.environ.get("OPENAI_BASE_URL")
    if (model and not model.startswith("local:")) or (endpoint and not model) or model.endswith(".gguf"):
        return False
    engine = setting("engine", arguments) or "auto"
    return engine == "torch" or (engine == "auto" and bool(model) and "smollm" not in model)


def setting(name: str, arguments: list[str]) -> str:
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    if f"--{name}" in words[:-1]:
        return words[words.index(f"--{name}") + 1]
    return os.environ.get("ABACIST_" + name.upper().replace("-", "_"), "")


def set_up(stage: str) -> None:
    if stage == "venv":
        make_venv()
    elif stage == "core":
        say("Installing Abacist and its libraries.")
        install("--editable", ".[jail]")
        run(PYTHON, "-m", "compileall", "-q", "abacist")  # An editable install leaves this out.
    elif stage == "dev":
        say("Installing the development tools.")
        install("--group", "dev")
    else:
        if stage == "torch":
            install_cpu_torch()
        say(f"Installing the {stage} extra.")
        install("--editable", f".[{stage}]")


def make_venv() -> None:
    if not (VENV / "bin" / "pip").exists() or not PYTHON.exists():
        say(f"Making {VENV}.")
        if run(sys.executable, "-m", "venv", "--clear", VENV):
            fail("Python can't make a virtual environment. On Debian or Ubuntu: sudo apt install python3-venv")
    if run(PYTHON, "-m", "pip", "install", "--quiet", "--constraint", LOCK_FILE, "uv"):
        fail("Couldn't fetch the installer. Check the network, and run the same command again.")


def install_cpu_torch() -> None:
    """The usual Linux build brings gigabytes of GPU libraries."""
    if sys.platform != "linux" or shutil.which("nvidia-smi"):
        return
    say("Installing PyTorch's CPU build.")
    if uv("--torch-backend", "cpu", "torch", quiet=True, UV_HTTP_RETRIES="0"):
        say("That build can't be had here, so the usual one will do.")


def install(*requirements: str) -> None:
    if uv(*requirements):
        fail("The installation failed; the cause is above. The same command goes on from here.")


def uv(*requirements: str, quiet: bool = False, **variables: str) -> int:
    # uv doesn't read pip's settings, and a user behind a mirror has made those.
    asked = subprocess.run([PYTHON, "-m", "pip", "config", "get", "global.index-url"], capture_output=True, text=True)
    if (index := os.environ.get("PIP_INDEX_URL") or asked.stdout.strip()) and "UV_DEFAULT_INDEX" not in os.environ:
        variables["UV_DEFAULT_INDEX"] = index
    command = [VENV / "bin" / "uv", "pip", "install", "--python", PYTHON, "--constraint", LOCK_FILE, *requirements]
    return run(*command, "--compile-bytecode", *(["-qq"] if quiet else []), **variables)


def run(*command: str | Path, **variables: str) -> int:
    """Standard input and output are left for the user's command."""
    return subprocess.call(command, cwd=ROOT, env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def fail(text: str) -> None:
    say(f"error: {text}")
    sys.exit(2)


if __name__ == "__main__":
    try:
        main(sys.argv[1], sys.argv[2:])
    except KeyboardInterrupt:
        say("\nStopped. The same command goes on from here.")
        sys.exit(130)
