"""What an agent's questions all draw on."""

from dataclasses import dataclass, replace
from typing import Any, Self

from abacist.agent.scorers import Scorer
from abacist.agent.settings import AgentSettings, Strategy
from abacist.agent.tools import Toolbox
from abacist.models.loading import LazyModel
from abacist.prompts import Prompts
from abacist.sandbox import Sandbox
from abacist.templates.catalog import TemplateCatalog

EMBEDDED_TOKENS = 1536


@dataclass(frozen=True)
class Context:
    settings: AgentSettings
    model: LazyModel
    sandbox: Sandbox
    prompts: Prompts
    scorer: Scorer
    toolbox: Toolbox
    catalog: TemplateCatalog

    @property
    def max_tokens(self) -> int:
        """The token budget of one answer."""
        return self.settings.max_tokens or self.model.default_tokens(EMBEDDED_TOKENS)

    @property
    def strategy(self) -> Strategy:
        return self.settings.strategy_for(self.model.is_embedded)

    @property
    def libraries(self) -> str:
        """What the sandbox really has, in words."""
        *others, last = self.sandbox.libraries or ["only the standard library"]
        return f"{', '.join(others)} and {last}" if others else last

    def with_settings(self, **changes: Any) -> Self:
        """For settings that bear on one question, such as the mode or the seed. The model and the sandbox stay."""
        return replace(self, settings=self.settings.model_copy(update=changes))
