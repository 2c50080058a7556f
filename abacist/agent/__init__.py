"""The agent: a language model that reasons in text and hands its calculations to tools."""

from abacist.agent.agent import Agent
from abacist.agent.conversation import Conversation
from abacist.agent.scorers import Candidate
from abacist.agent.settings import AgentSettings
from abacist.agent.steps import Answer, Step, Usage
from abacist.agent.stream import Stream

__all__ = ["Agent", "AgentSettings", "Answer", "Candidate", "Conversation", "Step", "Stream", "Usage"]
