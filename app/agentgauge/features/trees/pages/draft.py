"""A tree while it is being edited. It travels in the editor's form, so nothing is stored until it is saved."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import msgspec
from starlette.datastructures import FormData, QueryParams

from agentgauge.errors import BadInput
from agentgauge.features.trees.pages import fields
from agentgauge.features.trees.pages.common import uploaded_tree
from agentgauge.records.limits import Limits
from agentgauge.scoring.starter.fitting import Fit, fits_of, still_fitted
from agentgauge.scoring.trees.files import load_tree, to_document
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.web.forms import Form

T = TypeVar("T")

_MOST_UNDOS = 30
_MOST_UNDO_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class Draft:
    """`version` is the saved one that it began from, and `place` the open node's, counting down the outline.

    `earlier` has the drafts that Undo goes back to and `later` those that Redo brings again, packed, the nearest
    last. `fits` are the scales that have come from the data while editing.
    """

    tree: Tree
    version: int = 0
    place: int = 0
    as_yaml: bool = False
    earlier: tuple[str, ...] = ()
    later: tuple[str, ...] = ()
    fits: tuple[Fit, ...] = ()

    @classmethod
    def sent_in(cls, form: Form, limits: Limits) -> "Draft":
        """The draft as the page was given it, without what has been typed since."""
        tree = load_tree(form.text("draft"), "The draft", limits)
        version, place = form.integer("version", "The version"), form.integer("place", "The node")
        fits = _decoded(form.text("fits") or "[]", tuple[Fit, ...])
        earlier, later = tuple(form.texts("earlier")), tuple(form.texts("later"))
        return cls(tree, version, place, "yaml" in form, earlier, later, fits)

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
        return self.before_last_edit(form, limits).changed(self._typed(form, limits))

    def before_last_edit(self, form: Form, limits: Limits) -> "Draft":
        """The page's script sends the fields as they stood after each `edit` but the last, for Undo to go through."""
        draft = self
        for edit in form.texts("edit")[-_MOST_UNDOS:]:
            with suppress(BadInput):
                then = Form(form.request, FormData(QueryParams(edit)))
                draft = draft.changed(self._typed(then, limits))
        return draft

    def changed(self, tree: Tree) -> "Draft":
        if tree == self.tree:
            return self
        step = self._as_step()
        room = max(1, min(_MOST_UNDOS, _MOST_UNDO_CHARACTERS // len(step)))
        return replace(self, tree=tree, earlier=(*self.earlier, step)[-room:], later=())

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
        draft = self._at_step(self.earlier[-1], limits)
        return replace(draft, earlier=self.earlier[:-1], later=(*self.later, self._as_step()))

    def redone(self, limits: Limits) -> "Draft":
        if not self.later:
            return self
        draft = self._at_step(self.later[-1], limits)
        return replace(draft, earlier=(*self.earlier, self._as_step()), later=self.later[:-1])

    def _typed(self, form: Form, limits: Limits) -> Tree:
        return (
            uploaded_tree(form, limits)
            if self.as_yaml
            else fields.applied(form, self.tree, self.node, limits)
        )

    def _as_step(self) -> str:
        return msgspec.json.encode((self.place, self.fits, msgspec.Raw(self.packed))).decode()

    def _at_step(self, step: str, limits: Limits) -> "Draft":
        """It opens the node that was open then, so that what has changed is in view."""
        place, fits, packed = _decoded(step, tuple[int, tuple[Fit, ...], msgspec.Raw])
        return replace(self, tree=load_tree(bytes(packed), "The draft", limits), place=place, fits=fits)


def _decoded(text: str, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError):
        raise BadInput("The draft came back damaged. Open the tree again.") from None
