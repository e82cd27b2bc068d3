"""A tree while it is being edited. It travels in the editor's form, so nothing is stored until it is saved."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace

import msgspec

from agentgauge.errors import BadInput
from agentgauge.pages.trees import fields
from agentgauge.pages.trees.common import uploaded_tree
from agentgauge.records.limits import Limits
from agentgauge.scoring.starter.fitting import Fit, fits_of, still_fitted
from agentgauge.scoring.trees.files import load_tree, to_document
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.web.forms import Form

_MOST_UNDOS = 30
_MOST_UNDO_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class Draft:
    """`version` is the saved one that it began from, and `place` the open node's, counting down the outline.

    `earlier` has the drafts that Undo goes back to, packed, the latest last. `fits` are the scales that have
    come from the data while editing.
    """

    tree: Tree
    version: int = 0
    place: int = 0
    as_yaml: bool = False
    earlier: tuple[str, ...] = ()
    fits: tuple[Fit, ...] = ()

    @classmethod
    def sent_in(cls, form: Form, limits: Limits) -> "Draft":
        """The draft as the page was given it, without what has been typed since."""
        tree = load_tree(form.text("draft"), "The draft", limits)
        version, place = form.integer("version", "The version"), form.integer("place", "The node")
        try:
            fits = msgspec.json.decode(form.text("fits") or "[]", type=tuple[Fit, ...])
        except msgspec.DecodeError:
            raise BadInput("The draft came back damaged. Open the tree again.") from None
        return cls(tree, version, place, "yaml" in form, tuple(form.texts("earlier")), fits)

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

    @property
    def packed_fits(self) -> str:
        return msgspec.json.encode(self.fits).decode()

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

    def fitted(self, tree: Tree, fits: Iterable[Fit]) -> "Draft":
        return replace(self.changed(tree), fits=tuple(still_fitted([*self.fits, *fits], tree)))

    def grown(self, tree: Tree) -> "Draft":
        """The draft of a tree whose new leaves were made from the data."""
        old = {node.name for node in self.nodes}
        return self.fitted(tree, fits_of(leaf for leaf in tree.root.leaves() if leaf.name not in old))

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
