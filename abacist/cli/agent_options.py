"""What the commands that use the agent share."""

from collections.abc import Iterator
from contextlib import contextmanager

from abacist.agent import Agent, AgentSettings
from abacist.sandbox import Sandbox, SandboxSettings


@contextmanager
def open_agent(settings: AgentSettings, limits: SandboxSettings) -> Iterator[Agent]:
    with Sandbox(**limits.model_dump()) as sandbox, Agent(sandbox=sandbox, **dict(settings)) as agent:
        yield agent
