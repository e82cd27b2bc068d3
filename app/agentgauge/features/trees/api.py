"""The API of trees, their versions and weights, and the library. A tree is sent as its file is, in JSON or YAML."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response

from agentgauge.access.roles import check_role
from agentgauge.errors import BadInput
from agentgauge.features.trees import drafts, fitting, library, starter, trees, versions, weights
from agentgauge.features.trees.library import LibraryEntry
from agentgauge.features.trees.trees import StoredTree, TreeSummary
from agentgauge.features.trees.versions import Revision
from agentgauge.records.limits import Limits
from agentgauge.records.series import Source
from agentgauge.scoring.results import Verdict
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.starter.suggestions import LeafSuggestion
from agentgauge.scoring.trees.files import dump_yaml, load_tree, to_document
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.weights.learning import LearntWeights
from agentgauge.scoring.weights.pairwise import PairwiseAnswer, Priorities
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body, RawBody, encoded
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn
from agentgauge.web.downloads import answers_with, download

router = APIRouter(tags=["trees"])

_EXAMPLE = {
    "name": "Patrols",
    "root": {
        "name": "Overall",
        "children": [{"name": "Stuck", "metric": "stuck", "scale": {"worst": 5, "best": 0}}],
    },
}
TAKES_A_TREE = {
    "requestBody": {
        "required": True,
        "content": {
            media_type: {"schema": {"type": "object", "required": ["root"]}, "example": _EXAMPLE}
            for media_type in ("application/json", "application/yaml")
        },
    }
}


def _read(request: Request, body: bytes, limits: Limits) -> Tree:
    as_json = "json" in request.headers.get("content-type", "")
    return load_tree(body, "tree.json" if as_json else "tree.yaml", limits)


def _sent_tree(request: Request, body: RawBody, settings: Config) -> Tree:
    return _read(request, body, settings.limits)


def _callers_limits(project_id: int, caller: SignedIn, db: Db, settings: Config) -> Limits:
    return trees.limits_for(db, caller, project_id=project_id, limits=settings.limits)


def _sent_draft(request: Request, limits: Annotated[Limits, Depends(_callers_limits)], body: RawBody) -> Tree:
    return _read(request, body, limits)


def _editor(project_id: int, caller: SignedIn, db: Db) -> None:
    check_role(db, caller, project_id=project_id)


def _editor_of_tree(tree_id: int, caller: SignedIn, db: Db) -> None:
    _editor(trees.get(db, caller, tree_id=tree_id).project_id, caller, db)


SentTree = Annotated[Tree, Depends(_sent_tree)]


@dataclass(frozen=True, slots=True)
class TreeVersion:
    """One version of a tree, in the shape of its file.

    The `waiting` leaves have no weight until they are given a direction.
    """

    id: int
    project_id: int
    version: int
    newest_version: int
    tree: dict[str, Any]
    waiting: list[str]

    @classmethod
    def of(cls, stored: StoredTree) -> "TreeVersion":
        document, waiting = to_document(stored.tree), stored.tree.waiting
        return cls(stored.id, stored.project_id, stored.version, stored.newest_version, document, waiting)


class ChosenMetric(Body):
    """A metric for a first tree.

    With null for `better`, it takes the direction that is certain, or else waits for one.
    """

    metric: str
    better: Better | None
    low: float | None = None
    high: float | None = None


class Starter(Body):
    name: str = starter.DEFAULT_NAME
    metrics: list[ChosenMetric] | None = None


class Directions(Body):
    """Which way is `better` for each waiting leaf, or null to take the leaf out."""

    better: dict[str, Better | None]
    edited_version: int | None = None


@router.post(
    "/projects/{project_id}/trees",
    status_code=201,
    dependencies=[Depends(_editor)],
    openapi_extra=TAKES_A_TREE,
)
def create_tree(project_id: int, tree: SentTree, caller: SignedIn, db: Db) -> TreeVersion:
    """Add a tree, which the project then opens on."""
    return TreeVersion.of(trees.create(db, caller, project_id=project_id, tree=tree))


@router.get("/projects/{project_id}/trees")
def list_trees(
    project_id: int, window: Paging, caller: SignedIn, db: Db, deleted: bool = False
) -> Page[TreeSummary]:
    """List a project's trees. The one that it opens on comes first."""
    return trees.list_trees(db, caller, project_id=project_id, window=window, deleted=deleted)


@router.get("/projects/{project_id}/trees/starter")
def suggest_metrics(
    project_id: int, window: Paging, caller: SignedIn, db: Db, find: str = ""
) -> Page[LeafSuggestion]:
    """List how a first tree would score each metric, or why it would leave it out."""
    return starter.suggestions(db, caller, project_id=project_id, window=window, find=find)


@router.post("/projects/{project_id}/trees/starter", status_code=201)
def start_tree(
    project_id: int, caller: SignedIn, db: Db, settings: Config, body: Starter | None = None
) -> TreeVersion:
    """Add a tree of the given metrics or, with none given, of the suggested ones.

    This is the tree that the page makes.
    A metric whose direction is not certain has no weight, and is listed as `waiting`.
    """
    body = body or Starter()
    choices = (
        None if body.metrics is None else [starter.MetricChoice(**dict(chosen)) for chosen in body.metrics]
    )
    return TreeVersion.of(
        starter.start(
            db, caller, project_id=project_id, name=body.name, choices=choices, limits=settings.limits
        )
    )


@router.post("/projects/{project_id}/trees/preview", response_model=Verdict, openapi_extra=TAKES_A_TREE)
def preview_tree(
    project_id: int, tree: Annotated[Tree, Depends(_sent_draft)], caller: SignedIn, db: Db
) -> Response:
    """Get the verdict that a tree would give, without saving it.

    A viewer's tree may have 300 nodes more than the project's largest.
    """
    return encoded(drafts.verdict(db, caller, project_id=project_id, tree=tree))


@router.get("/trees/{tree_id}/with/{source}")
def get_tree_with_source(tree_id: int, source: Source, caller: SignedIn, db: Db) -> dict[str, Any]:
    """Get the tree's file, with the project's results from that source added. Nothing is saved."""
    stored = trees.get(db, caller, tree_id=tree_id)
    return to_document(
        starter.with_source(db, caller, project_id=stored.project_id, tree=stored.tree, source=source)
    )


@router.get("/trees/{tree_id}")
def get_tree(tree_id: int, caller: SignedIn, db: Db, version: int | None = None) -> TreeVersion:
    return TreeVersion.of(trees.get(db, caller, tree_id=tree_id, version=version))


@router.put("/trees/{tree_id}", dependencies=[Depends(_editor_of_tree)], openapi_extra=TAKES_A_TREE)
def save_tree(
    tree_id: int, tree: SentTree, caller: SignedIn, db: Db, edited_version: int | None = None
) -> TreeVersion:
    """Add a version. Give the version that you edited, to be refused if somebody has saved another since.

    A node keeps its pins and comments if it keeps its name and metric, or is only renamed or moved.
    """
    return TreeVersion.of(trees.save(db, caller, tree_id=tree_id, tree=tree, edited_version=edited_version))


@router.patch("/trees/{tree_id}/directions")
def choose_directions(tree_id: int, body: Directions, caller: SignedIn, db: Db) -> TreeVersion:
    """Add a version in which these waiting leaves have a direction, a fitted scale and a weight."""
    return TreeVersion.of(
        fitting.direct(db, caller, tree_id=tree_id, better=body.better, edited_version=body.edited_version)
    )


@router.get("/trees/{tree_id}/export", responses=answers_with("application/yaml"))
def export_tree(
    tree_id: int,
    caller: SignedIn,
    db: Db,
    version: int | None = None,
    format: Literal["yaml", "json"] = "yaml",
) -> Response:
    """Download the tree as a file, which `agentgauge evaluate` reads too."""
    tree = trees.get(db, caller, tree_id=tree_id, version=version).tree
    text = (
        dump_yaml(tree) if format == "yaml" else json.dumps(to_document(tree), indent=2, ensure_ascii=False)
    )
    return download(text, f"{tree.name}.{format}", f"application/{format}")


@router.get("/trees/{tree_id}/versions")
def list_tree_versions(tree_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Revision]:
    """List a tree's versions, newest first, each with what it changed."""
    return versions.revisions(db, caller, tree_id=tree_id, window=window)


@router.post("/trees/{tree_id}/versions/{version}/restore")
def restore_tree_version(
    tree_id: int, version: int, caller: SignedIn, db: Db, edited_version: int | None = None
) -> TreeVersion:
    """Save that version again as the newest."""
    return TreeVersion.of(
        versions.go_back(db, caller, tree_id=tree_id, version=version, edited_version=edited_version)
    )


@router.post("/trees/{tree_id}/choose", status_code=204)
def choose_tree(tree_id: int, caller: SignedIn, db: Db) -> None:
    """Make it the tree that its project opens on."""
    trees.choose(db, caller, tree_id=tree_id)


@router.delete("/trees/{tree_id}", status_code=204)
def delete_tree(tree_id: int, caller: SignedIn, db: Db) -> None:
    trees.delete(db, caller, tree_id=tree_id)


@router.post("/trees/{tree_id}/restore", status_code=204)
def restore_tree(tree_id: int, caller: SignedIn, db: Db) -> None:
    """Undo its deletion."""
    trees.restore(db, caller, tree_id=tree_id)


class PairAnswer(Body):
    """The answer that `first` matters `times` as much as `second`, from 1/9 to 9."""

    first: str
    second: str
    times: float


class PairAnswers(Body):
    node: str | None = None
    answers: list[PairAnswer]


class Outcomes(Body):
    """How past variants turned out. Give `outcomes` by variant, or the `metric` that holds them."""

    node: str | None = None
    outcomes: dict[str, float] | None = None
    metric: str | None = None
    better: Better


class NewWeights(Body):
    weights: dict[str, float]
    edited_version: int | None = None


@router.post("/trees/{tree_id}/weights/pairwise")
def weights_from_answers(tree_id: int, body: PairAnswers, caller: SignedIn, db: Db) -> Priorities:
    """Find weights by AHP, with the consistency ratio and the most inconsistent answer. Nothing is saved."""
    answers = [PairwiseAnswer(**dict(answer)) for answer in body.answers]
    return weights.from_answers(db, caller, tree_id=tree_id, node=body.node, answers=answers)


@router.post("/trees/{tree_id}/weights/learnt")
def weights_from_outcomes(tree_id: int, body: Outcomes, caller: SignedIn, db: Db) -> LearntWeights:
    """Learn weights from past variants, with their cross-validated error beside today's. Nothing is saved."""
    outcomes = body.metric if body.outcomes is None else body.outcomes
    if outcomes is None or None not in (body.outcomes, body.metric):
        raise BadInput(
            'Give either "outcomes", a number for each past variant, or the "metric" that holds them.'
        )
    return weights.from_outcomes(
        db, caller, tree_id=tree_id, node=body.node, outcomes=outcomes, lower_is_better=body.better == "lower"
    )


@router.patch("/trees/{tree_id}/weights")
def save_weights(tree_id: int, body: NewWeights, caller: SignedIn, db: Db) -> TreeVersion:
    """Add a version in which the named nodes have these weights."""
    return TreeVersion.of(
        weights.save(db, caller, tree_id=tree_id, weights=body.weights, edited_version=body.edited_version)
    )


@dataclass(frozen=True, slots=True)
class LibraryTree:
    """A tree in the library, in the shape of its file. Those that come with AgentGauge have no author."""

    key: str
    author: str | None
    tree: dict[str, Any]

    @classmethod
    def of(cls, entry: LibraryEntry) -> "LibraryTree":
        return cls(entry.key, entry.author, to_document(entry.tree))


class LeafMapping(Body):
    """The metric for each leaf: a name, a pattern such as `*/return`, or null to leave the leaf out.

    `fit` names the leaves whose scales are fitted to the data. Without it, all are.
    """

    metrics: dict[str, str | None] | None = None
    fit: list[str] | None = None


@router.get("/library/trees")
def list_library(window: Paging, caller: SignedIn, db: Db, deleted: bool = False) -> Page[LibraryTree]:
    page = library.list_entries(db, caller, window=window, deleted=deleted)
    return page.holding(LibraryTree.of(entry) for entry in page.items)


@router.post("/library/trees", status_code=201, openapi_extra=TAKES_A_TREE)
def add_to_library(tree: SentTree, caller: SignedIn, db: Db) -> LibraryTree:
    """Add a tree that everybody with an account can read, and start from. Its descriptions are its guidance."""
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
    """Propose the project's likeliest metric for each leaf. Mend it, and post it to this address."""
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
