"""The trees that come with AgentGauge. Each is a tree's file, whose descriptions are its guidance."""

from functools import cache
from importlib.resources import files

from agentgauge.scoring.trees.files import load_tree
from agentgauge.scoring.trees.tree import Tree

KEYS = ("game-characters", "cooperative-marl", "llm-team", "robot-swarm", "symbiosis")


@cache
def built_in(key: str) -> Tree:
    """Load the tree of one of `KEYS`."""
    name = f"{key}.yaml"
    return load_tree(files(__name__).joinpath(name).read_bytes(), name)
