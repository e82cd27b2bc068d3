"""A tree while it is being edited. It travels in the editor's form, so nothing is stored until it is saved."""

import json
from dataclasses import dataclass, replace

from agentgauge.errors import BadInput
from agentgauge.pages.trees import fields
from agentgauge.pages.trees.common import uploaded_tree
from agentgauge.records.limits import Limits
from agentgauge.scoring.trees.files import load_tree, to_document
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.web.forms import Form

_MOST_UNDOS = 30
_MOST_UNDO_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class Draft:
    """`version` is the saved one that it began from, and `place` the open node's, counting down the outline.

    `earlier` has the drafts that Undo goes back to, packed, the latest last.
    """

    tree: Tree
    version: int = 0
    place: int = 0
    as_yaml: bool = False
    earlier: tuple[str, ...] = ()

    @classmethod
    def sent_in(cls, form: Form, limits: Limits) -> "Draft":
        """The draft as the page was given it, without what has been typed since."""
        tree = load_tree(form.text("draft"), "The draft", limits)
        version, place = form.integer("version", "The version"), form.integer("place", "The node")
        return cls(tree, version, place, "yaml" in form, tuple(form.texts("earlier")))

    @property
    def nodes(self) -> list[Node]:
        return list(self.tree.root.walk())

    @property
    def node(self) -> Node:
        nodes = self.nodes
        return nodes[min(max(self.place, 0), len(nodes) - 1)]

    @property
    def packed(self) -> str:
        return json.dumps(to_document(self.tree), separators=(",", ":"))

    def at(self, place: str) -> Node:
        nodes = {str(number): node for number, node in enumerate(self.nodes)}
        if place not in nodes:
            raise BadInput("That node is not in the outline. Choose it again.")
        return nodes[place]

    def typed_in(self, form: Form, limits: Limits) -> "Draft":
        if self.as_yaml:
            return self.changed(uploaded_tree(form, limits))
        return self.changed(fields.applied(form, self.tree, self.node, limits))

    def changed(self, tree: Tree) -> "Draft":
        if tree == self.tree:
            return self
        packed = self.packed
        room = max(1, min(_MOST_UNDOS, _MOST_UNDO_CHARACTERS // len(packed)))
        return replace(self, tree=tree, earlier=(*self.earlier, packed)[-room:])

    def opened(self, name: str) -> "Draft":
        return replace(self, place=self.nodes.index(self.tree.find(name)))

    def undone(self, limits: Limits) -> "Draft":
        if not self.earlier:
            return self
        draft = replace(
            self, tree=load_tree(self.earlier[-1], "The draft", limits), earlier=self.earlier[:-1]
        )
        still_there = any(node.name == self.node.name for node in draft.nodes)
        return draft.opened(self.node.name) if still_there else draft
