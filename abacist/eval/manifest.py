"""What a run measures, as its `run.json` says, and whether another command may add to it."""

from typing import Any

from pydantic import BaseModel

from abacist.agent import Usage

FORMAT = 2

# The built-in prompts that runs of format 1 had, with templates and without.
_FIRST_PROMPTS = (
    "3b8fc471368797d8645b29cfc02f5ad6fd630813aea8c3fc95c17b9ed646f1de",
    "0cfd5d9ca6a59d221a63c35f2ef21e4e16fb5abe9fc6edf70ca3f0d022dad732",
)


class Prices(BaseModel):
    """Of a million tokens."""

    input: float
    output: float
    cached: float

    def cost(self, usage: Usage) -> float:
        read = (usage.prompt_tokens - usage.cached_tokens) * self.input + usage.cached_tokens * self.cached
        return (read + usage.completion_tokens * self.output) / 1e6


class Grading(BaseModel):
    tolerance: float = 0
    strict: bool = False
    grader: str | None = None
    """The name of the user's own function, with a hash of its source."""

    @property
    def note(self) -> str:
        """Empty for the usual way."""
        ways = {"--strict": self.strict, f"--tolerance {self.tolerance:g}": self.tolerance}
        chosen = self.grader.split()[0] if self.grader else " ".join(way for way, is_on in ways.items() if is_on)
        return chosen and f"Graded with {chosen}."


class Manifest(BaseModel):
    format: int = FORMAT
    abacist: str
    created: str
    dataset: str
    questions: int
    repeats: int = 1
    data_hash: str
    model: str
    endpoint: str | None
    prompt_hash: str
    file_hashes: dict[str, str] = {}
    """Of what the settings only name: the user's tools, scorer and router weights."""
    settings: dict[str, Any]
    grading: Grading = Grading()
    prices: Prices | None = None
    notes: list[str] = []
    """What a reader of the score should know about how the run was continued."""

    @property
    def answers(self) -> int:
        return self.questions * self.repeats

    @property
    def has_first_prompts(self) -> bool:
        return self.format == 1 and self.prompt_hash in _FIRST_PROMPTS

    def flattened(self) -> dict[str, Any]:
        """All that bears on the score or the cost, by name."""
        own = self.model_dump(exclude={"format", "created", "file_hashes", "settings", "grading", "notes"})
        hashes = {f"{name}_hash": digest for name, digest in self.file_hashes.items()}
        return own | self.settings | hashes | self.grading.model_dump()

    def differences(self, wanted: "Manifest", defaults: dict[str, Any]) -> list[str]:
        """The settings that would make answers under the two unfit to be counted together.

        A setting that is newer than the run counts as having had its default.
        """
        ours, theirs = (
            defaults | each.settings | {"model": each.model, "dataset": each.dataset} for each in (self, wanted)
        )
        found = [
            f"{key} was {ours[key]}, not {value}"
            for key, value in theirs.items()
            if ours.get(key, value) != value and key != "limit"
        ]
        edited = [name for name, digest in self.file_hashes.items() if wanted.file_hashes.get(name) != digest]
        return found or [f"the file of --{name.replace('_', '-')} has changed" for name in edited]
