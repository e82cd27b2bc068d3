"""The library of trees to start from."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter

from agentgauge.features.trees import library
from agentgauge.features.trees.api.trees import TAKES_A_TREE, SentTree, TreeVersion
from agentgauge.features.trees.library import Entry
from agentgauge.scoring.trees.files import to_document
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn

router = APIRouter(tags=["library"])


@dataclass(frozen=True, slots=True)
class LibraryTree:
    """`tree` has the shape of a tree's file. Those that come with AgentGauge have no author."""

    key: str
    author: str | None
    tree: dict[str, Any]

    @classmethod
    def of(cls, entry: Entry) -> "LibraryTree":
        return cls(entry.key, entry.author, to_document(entry.tree))


class LeafMapping(Body):
    """By leaf: its metric, a pattern such as `*/return`, or null to leave it out.

    `fit` names the leaves whose scales are fitted to the data. Without it, all are.
    """

    metrics: dict[str, str | None] | None = None
    fit: list[str] | None = None


@router.get("/library/trees")
def list_library(window: Paging, caller: SignedIn, db: Db, deleted: bool = False) -> Page[LibraryTree]:
    page = library.list_entries(db, caller, window=window, deleted=deleted)
    return Page([LibraryTree.of(entry) for entry in page.items], page.total, page.limit, page.offset)


@router.post("/library/trees", status_code=201, openapi_extra=TAKES_A_TREE)
def add_to_library(tree: SentTree, caller: SignedIn, db: Db) -> LibraryTree:
    """Everybody with an account can then read it, and start from it. Its descriptions are its guidance."""
    return LibraryTree.of(library.add(db, caller, tree=tree))


@router.get("/library/trees/{key}")
def get_library_tree(key: str, caller: SignedIn, db: Db) -> LibraryTree:
    return LibraryTree.of(library.get(db, caller, key=key))


@router.delete("/library/trees/{key}", status_code=204)
def delete_library_tree(key: str, caller: SignedIn, db: Db) -> None:
    library.delete(db, caller, key=key)


@router.post("/library/trees/{key}/restore", status_code=204)
def restore_library_tree(key: str, caller: SignedIn, db: Db) -> None:
    library.restore(db, caller, key=key)


@router.get("/projects/{project_id}/trees/library/{key}")
def propose_mapping(project_id: int, key: str, caller: SignedIn, db: Db) -> LeafMapping:
    """The project's likeliest metric for each leaf. Mend it, and post it to this address."""
    metrics = library.propose(db, caller, project_id=project_id, key=key)
    return LeafMapping(metrics=metrics, fit=list(metrics))


@router.post("/projects/{project_id}/trees/library/{key}", status_code=201)
def use_library_tree(
    project_id: int, key: str, caller: SignedIn, db: Db, settings: Config, body: LeafMapping | None = None
) -> TreeVersion:
    """Add a copy to the project. A leaf that is not named keeps the library's metric.

    Without `metrics`, the likeliest are taken, as the page would take them.
    """
    body = body or LeafMapping()
    return TreeVersion.of(
        library.use(
            db,
            caller,
            project_id=project_id,
            key=key,
            metrics=body.metrics,
            fit=body.fit,
            limits=settings.limits,
        )
    )
