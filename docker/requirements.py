"""Print what the service image installs: Abacist's requirements, less those that only the embedded model needs."""

import re
import sys
import tomllib
from pathlib import Path

LEFT_OUT = {"gguf", "xllamacpp"}


def requirements(pyproject: Path) -> list[str]:
    project = tomllib.loads(pyproject.read_text())["project"]
    extras = project["optional-dependencies"]
    wanted = {*project["dependencies"], *extras["server"], *extras["jail"]}
    return sorted(line for line in wanted if re.split(r"[^\w.-]", line)[0] not in LEFT_OUT)


if __name__ == "__main__":
    sys.stdout.write("\n".join(requirements(Path("pyproject.toml"))) + "\n")
