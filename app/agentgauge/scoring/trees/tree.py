"""A metric tree. Build one with `files.parse_tree`, which checks everything that scoring relies on."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentgauge.errors import BadInput
from agentgauge.records.series import Source, ValueType
from agentgauge.scoring.trees.scales import Scale
from agentgauge.wording import listing, nearest, quoted


@dataclass(frozen=True, slots=True)
class Require:
    """Hard limits on a leaf's mean raw value, which a gate enforces."""

    min: float | None = None
    max: float | None = None


@dataclass(frozen=True, slots=True)
class Node:
    """A leaf, which names a metric, or a composite, which has children. Fields are the file's keys.

    `agents` and `scenario` are globs; none means all. With no `type`, a leaf takes numbers or booleans,
    or categories if its scale has them. `capacity` pairs children's names with their joint value.
    An `undecided` leaf waits for somebody to say which way is better, and is neither scored nor gated.
    """

    name: str
    description: str | None = None
    weight: float = 1.0
    optional: bool = False
    ignore_below: float | None = None

    metric: str | None = None
    agents: tuple[str, ...] = ()
    scenario: tuple[str, ...] = ()
    source: Source | None = None
    type: ValueType | None = None
    unit: str | None = None
    over_steps: str = "last"
    over_agents: str = "mean"
    scale: Scale | None = None
    over_runs: str = "mean"
    require: Require | None = None
    undecided: bool = False

    aggregate: str = "weighted_mean"
    positions: tuple[float, ...] = ()
    capacity: tuple[tuple[tuple[str, ...], float], ...] = ()
    formula: str | None = None
    children: tuple["Node", ...] = ()

    @property
    def is_leaf(self) -> bool:
        return not self.children

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, parents first, in the order of the file."""
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if node.is_leaf]


@dataclass(frozen=True, slots=True)
class Tree:
    name: str
    root: Node
    description: str | None = None

    @property
    def metrics(self) -> frozenset[str]:
        """The names of the metrics that its leaves read."""
        return frozenset(node.metric for node in self.root.walk() if node.metric is not None)

    @property
    def waiting(self) -> list[str]:
        """The names of the leaves that wait for a direction."""
        return [node.name for node in self.root.walk() if node.undecided]

    def find(self, name: str) -> Node:
        """Find the node of that name. An unknown name is refused with the valid ones."""
        nodes = {node.name: node for node in self.root.walk()}
        if name not in nodes:
            raise BadInput(
                f"The tree has no node {quoted(name)}.",
                hint=f"{nearest(name, nodes)} Its nodes are {listing(map(quoted, nodes), most=60)}.",
                field="node",
            )
        return nodes[name]

    def under(self, node: str | None) -> "Tree":
        """Return the sub-tree under a node or, for None, the whole tree."""
        return self if node is None else Tree(self.name, self.find(node), self.description)
