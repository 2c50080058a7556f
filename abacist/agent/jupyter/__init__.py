"""A conversation as a Jupyter notebook that runs without Abacist."""

from abacist.agent.jupyter.document import export_notebook

__all__ = ["export_notebook"]
