"""A tree while it is being edited. It travels in the editor's form, so nothing is stored until it is saved."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

import msgspec
from starlette.datastructures import FormData, QueryParams

from agentgauge.errors import BadInput
from agentgauge.features.trees.pages import fields
from agentgauge.features.trees.pages.common import uploaded_tree
from agentgauge.records.limits import Limits
from agentgauge.scoring.starter.fitting import Fit, fits_of, still_fitted
from agentgauge.scoring.trees.files import load_tree, to_document
from agentgauge.scoring.trees.matching import carried_ids
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.web.forms import Form

T = TypeVar("T")

_MOST_UNDOS = 30
_MOST_UNDO_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class Draft:
    """A tree with unsaved changes. It began from `version`, and the node at `place` down the outline is open.

    `earlier` has the drafts that Undo goes back to and `later` those that Redo brings again, packed, the nearest
    last. `fits` are the scales that have come from the data while editing. `node_ids` are those of the nodes that
    have been saved before.
    """

    tree: Tree
    version: int = 0
    place: int = 0
    as_yaml: bool = False
    earlier: tuple[str, ...] = ()
    later: tuple[str, ...] = ()
    fits: tuple[Fit, ...] = ()
    node_ids: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def sent_in(cls, form: Form, limits: Limits) -> "Draft":
        """Read the draft as the page was given it, without what has been typed since."""
        tree = load_tree(form.text("draft"), "The draft", limits)
        version, place = form.integer("version", "The version"), form.integer("place", "The node")
        fits = _decoded(form.text("fits") or "[]", tuple[Fit, ...])
        earlier, later = tuple(form.texts("earlier")), tuple(form.texts("later"))
        ids = _decoded(form.text("node_ids") or "{}", dict[str, int])
        return cls(tree, version, place, "yaml" in form, earlier, later, fits, _within(tree, ids))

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

    @property
    def packed_ids(self) -> str:
        return msgspec.json.encode(self.node_ids).decode()

    def at(self, place: str) -> Node:
        nodes = {str(number): node for number, node in enumerate(self.nodes)}
        if place not in nodes:
            raise BadInput("That node is not in the outline. Choose it again.")
        return nodes[place]

    def typed_in(self, form: Form, limits: Limits) -> "Draft":
        return self.before_last_edit(form, limits).changed(*self._typed(form, limits))

    def before_last_edit(self, form: Form, limits: Limits) -> "Draft":
        """Replay each `edit` but the last, which the page's script sends for Undo to go through."""
        draft = self
        for edit in form.texts("edit")[-_MOST_UNDOS:]:
            with suppress(BadInput):
                then = Form(form.request, FormData(QueryParams(edit)))
                draft = draft.changed(*self._typed(then, limits))
        return draft

    def changed(self, tree: Tree, node_ids: Mapping[str, int]) -> "Draft":
        if tree == self.tree:
            return self
        step = self._as_step()
        room = max(1, min(_MOST_UNDOS, _MOST_UNDO_CHARACTERS // len(step)))
        earlier = (*self.earlier, step)[-room:]
        return replace(self, tree=tree, node_ids=_within(tree, node_ids), earlier=earlier, later=())

    def fitted(self, tree: Tree, fits: Iterable[Fit]) -> "Draft":
        return replace(self.changed(tree, self.node_ids), fits=tuple(still_fitted([*self.fits, *fits], tree)))

    def grown(self, tree: Tree) -> "Draft":
        """Go on to a tree whose new leaves were made from the data."""
        old = {node.name for node in self.nodes}
        return self.fitted(tree, fits_of(leaf for leaf in tree.root.leaves() if leaf.name not in old))

    def opened(self, name: str) -> "Draft":
        return replace(self, place=self.nodes.index(self.tree.find(name)))

    def undone(self, limits: Limits) -> "Draft":
        if not self.earlier:
            return self
        draft = self._at_step(self.earlier[-1], limits)
        return replace(draft, earlier=self.earlier[:-1], later=(*self.later, self._as_step()))

    def redone(self, limits: Limits) -> "Draft":
        if not self.later:
            return self
        draft = self._at_step(self.later[-1], limits)
        return replace(draft, earlier=(*self.earlier, self._as_step()), later=self.later[:-1])

    def _typed(self, form: Form, limits: Limits) -> tuple[Tree, Mapping[str, int]]:
        """Read the tree that the form's fields make, with its nodes' ids."""
        if self.as_yaml:
            tree = uploaded_tree(form, limits)
            return tree, carried_ids(self.tree, self.node_ids, tree)
        # The fields can rename a node, but they move none.
        tree, ids = fields.applied(form, self.tree, self.node, limits), self.node_ids
        pairs = zip(self.nodes, tree.root.walk(), strict=True)
        return tree, {node.name: ids[was.name] for was, node in pairs if was.name in ids}

    def _as_step(self) -> str:
        return msgspec.json.encode((self.place, self.fits, self.node_ids, msgspec.Raw(self.packed))).decode()

    def _at_step(self, step: str, limits: Limits) -> "Draft":
        """Go to a packed step, and open the node that was open then, so that what has changed is in view."""
        place, fits, ids, packed = _decoded(step, tuple[int, tuple[Fit, ...], dict[str, int], msgspec.Raw])
        tree = load_tree(bytes(packed), "The draft", limits)
        return replace(self, tree=tree, place=place, fits=fits, node_ids=_within(tree, ids))


def _within(tree: Tree, ids: Mapping[str, int]) -> dict[str, int]:
    """Drop the ids of deleted nodes, so that no node which takes such a name takes the id too."""
    return {node.name: ids[node.name] for node in tree.root.walk() if node.name in ids}


def _decoded(text: str, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError):
        raise BadInput("The draft came back damaged. Open the tree again.") from None
