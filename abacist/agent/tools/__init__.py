"""What the model can call."""

from abacist.agent.tools.protocol import Observation, Tool, run_call
from abacist.agent.tools.toolbox import Toolbox

__all__ = ["Observation", "Tool", "Toolbox", "run_call"]
