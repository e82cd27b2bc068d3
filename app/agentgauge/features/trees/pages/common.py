"""The addresses, dependencies and form readers that the pages of trees share."""

from typing import Annotated

from fastapi import Depends

from agentgauge.errors import BadInput
from agentgauge.features.trees import trees
from agentgauge.features.trees.trees import StoredTree
from agentgauge.records.limits import Limits
from agentgauge.scoring.trees.files import load_tree
from agentgauge.scoring.trees.tree import Tree
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.forms import Form

TREES = "/projects/{project_id}/trees"
TREE = TREES + "/{tree_id:int}"


def _tree(project_id: int, tree_id: int, caller: SignedIn, db: Db) -> StoredTree:
    return trees.get(db, caller, tree_id=tree_id, project_id=project_id)


CurrentTree = Annotated[StoredTree, Depends(_tree)]


def address(stored: StoredTree) -> str:
    return f"/projects/{stored.project_id}/trees/{stored.id}"


def verdict_address(stored: StoredTree) -> str:
    return f"/projects/{stored.project_id}/verdict?tree={stored.id}"


def uploaded_tree(form: Form, limits: Limits) -> Tree:
    """Read the tree in the form's `file` or, where none was chosen, in its text `yaml`."""
    files = form.files("file")
    field = "file" if files else "yaml"
    try:
        if files:
            return load_tree(files[0].file.read(limits.body_bytes + 1), files[0].filename or "", limits)
        if not form.text("yaml"):
            raise BadInput("Choose a tree's file, or paste its text.")
        return load_tree(form.texts("yaml")[0], "The text", limits)
    except BadInput as refusal:
        refusal.field = field
        raise


def exact(value: float | None) -> str:
    """Write a number for a field: short, and read back as the very same."""
    return "" if value is None else repr(float(value) + 0.0).removesuffix(".0")
