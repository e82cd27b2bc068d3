"""What the editor's buttons do to a draft. A button's value is a verb, and sometimes a node's place or a source."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput
from agentgauge.features.trees import drafts, fitting, starter
from agentgauge.features.trees.pages.draft import Draft
from agentgauge.records.limits import Limits
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.starter.fitting import Fit
from agentgauge.scoring.starter.ranges import span
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.store.database import Database
from agentgauge.web.forms import Form
from agentgauge.wording import quoted


@dataclass(frozen=True, slots=True)
class ButtonPress:
    db: Database
    caller: Caller
    project_id: int
    tree_id: int | None
    limits: Limits
    form: Form
    draft: Draft

    @property
    def tree(self) -> Tree:
        return self.draft.tree

    @property
    def named(self) -> str:
        return self.form.text("do").partition(":")[2]

    @property
    def node(self) -> Node:
        """The node that the button names, or else the open one."""
        return self.draft.at(self.named) if self.named else self.draft.node

    def gives(self, tree: Tree, opened: str, fits: Iterable[Fit] = ()) -> Draft:
        return self.draft.fitted(edits.checked(tree, self.limits), fits).opened(opened)

    def adds(self, tree: Tree, opened: str) -> Draft:
        return self.draft.grown(edits.checked(tree, self.limits)).opened(opened)


def act(press: ButtonPress) -> Draft:
    action = _ACTIONS.get(press.form.text("do").partition(":")[0])
    return press.draft if action is None else action(press)


def _add(press: ButtonPress, node: Node) -> Draft:
    node = replace(node, name=edits.unused_name(node.name, {each.name for each in press.draft.nodes}))
    return press.adds(edits.add(press.tree, press.draft.at(press.form.text("into")).name, node), node.name)


def _add_metric(press: ButtonPress) -> Draft:
    metric = press.form.text("new_metric")
    if not metric:
        raise BadInput("Type or pick the name of the metric to add.", field="new_metric")
    return _add(press, drafts.leaf_for(press.db, press.caller, project_id=press.project_id, metric=metric))


def _add_source(press: ButtonPress) -> Draft:
    tree = starter.with_source(
        press.db, press.caller, project_id=press.project_id, tree=press.tree, source=press.named
    )
    return press.adds(tree, tree.root.children[-1].name)


def _apply(press: ButtonPress) -> Draft:
    """Add the new metric, if one is typed, since Enter presses this button from any field."""
    return _add_metric(press) if press.form.text("new_metric") else press.draft


def _shift(press: ButtonPress, by: int) -> Draft:
    node, parent = press.node, edits.parent_of(press.tree, press.node.name)
    if parent is None:
        return press.draft
    position = max(parent.children.index(node) + by, 0)
    return press.gives(edits.move(press.tree, node.name, parent.name, position), node.name)


def _move(press: ButtonPress) -> Draft:
    """Move the open node into the group that the button names."""
    name = press.draft.node.name
    return press.gives(edits.move(press.tree, name, press.node.name), name)


def _drop(press: ButtonPress) -> Draft:
    """Move a node that was dragged `before`, `after` or `into` the one at `drop_at`."""
    node, target, side = press.node, press.draft.at(press.form.text("drop_at")), press.form.text("drop_side")
    parent = edits.parent_of(press.tree, target.name)
    if parent is None or side == "into" or target is node:
        return press.gives(edits.move(press.tree, node.name, target.name), node.name)
    others = [child for child in parent.children if child is not node]
    position = others.index(target) + (side == "after")
    return press.gives(edits.move(press.tree, node.name, parent.name, position), node.name)


def _delete(press: ButtonPress) -> Draft:
    parent = edits.parent_of(press.tree, press.node.name) or press.node
    return press.gives(edits.remove(press.tree, press.node.name), parent.name)


def _flip(press: ButtonPress) -> Draft:
    leaf = _leaf(press)
    ends = span(drafts.data_of(press.db, press.caller, project_id=press.project_id, leaf=leaf))
    return press.gives(edits.put(press.tree, leaf.name, edits.flipped(leaf, ends)), press.draft.node.name)


def _fit(press: ButtonPress) -> Draft:
    leaf = _leaf(press)
    tree, fits = fitting.fit(
        press.db, press.caller, project_id=press.project_id, tree=press.tree, names=[leaf.name]
    )
    if not fits or fits[0].pending:
        raise BadInput(
            f"{quoted(leaf.metric)} has no numbers yet to fit a straight scale to.", field="metric"
        )
    return press.gives(tree, leaf.name, fits)


def _direct(press: ButtonPress, better: Better) -> Draft:
    tree, fits = fitting.directed(
        press.db,
        press.caller,
        project_id=press.project_id,
        tree_id=press.tree_id,
        tree=press.tree,
        better={press.node.name: better},
    )
    return press.gives(tree, press.draft.node.name, fits)


def _leaf(press: ButtonPress) -> Node:
    if edits.is_group(press.node):
        raise BadInput(f"{quoted(press.node.name)} is a group, and has no scale.")
    return press.node


_ACTIONS: dict[str, Callable[[ButtonPress], Draft]] = {
    "apply": _apply,
    "open": lambda press: press.draft.opened(press.node.name),
    "add-metric": _add_metric,
    "add-source": _add_source,
    "add-group": lambda press: _add(press, edits.empty_group("New group")),
    "up": lambda press: _shift(press, -1),
    "down": lambda press: _shift(press, 1),
    "move": _move,
    "drop": _drop,
    "delete": _delete,
    "flip": _flip,
    "fit": _fit,
    "higher": lambda press: _direct(press, "higher"),
    "lower": lambda press: _direct(press, "lower"),
    "undo": lambda press: press.draft.undone(press.limits),
    "redo": lambda press: press.draft.redone(press.limits),
    "outline": lambda press: replace(press.draft, as_yaml=False),
    "yaml": lambda press: replace(press.draft, as_yaml=True),
}
