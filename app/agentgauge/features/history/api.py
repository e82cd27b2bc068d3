"""A project's history, and its gate."""

from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Response

from agentgauge.access.sharing import shared_result
from agentgauge.features.history import gates, history
from agentgauge.features.history.history import ProjectHistory
from agentgauge.features.trees import trees
from agentgauge.scoring.gates.gate import Gate
from agentgauge.scoring.gates.options import GateOptions
from agentgauge.scoring.gates.reports import junit, markdown
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.web.bodies import Body, encoded
from agentgauge.web.dependencies import Config, Db, SignedIn
from agentgauge.web.downloads import answers_with

router = APIRouter(tags=["history"])


class GateRequest(Body):
    baseline: str | None = None
    candidate: str | None = None
    fail_under: float | None = None
    node: str | None = None
    allow_failed_runs: bool = False
    tree_id: int | None = None
    tree: dict[str, Any] | None = None


@router.get("/projects/{project_id}/history", response_model=ProjectHistory)
def get_history(
    project_id: int,
    caller: SignedIn,
    db: Db,
    tree_id: int | None = None,
    node: str | None = None,
    before: str | None = None,
) -> Response:
    """Get a node's score in every build and scenario, and the builds in which it dropped beyond noise.

    A long project gives its newest builds, or those just `before` one, and sums up all of them in `whole`.
    """
    get = partial(history.get, db, project_id=project_id, tree_id=tree_id, node=node, before=before)
    return encoded(shared_result(db, caller, project_id, ("history", tree_id, node, before), get))


@router.get("/projects/{project_id}/history/build")
def inspect_build(
    project_id: int,
    variant: str,
    caller: SignedIn,
    db: Db,
    scenario: str | None = None,
    against: str | None = None,
    tree_id: int | None = None,
    node: str | None = None,
) -> Response:
    """Get one build's leaves, the costliest first, each with its worst runs and agents, and their journal lines."""
    return encoded(
        history.inspect_build(
            db,
            caller,
            project_id=project_id,
            variant=variant,
            scenario=scenario,
            against=against,
            tree_id=tree_id,
            node=node,
        )
    )


@router.post(
    "/projects/{project_id}/gate",
    response_model=Gate,
    responses=answers_with("text/markdown", "application/xml"),
)
def run_gate(
    project_id: int,
    caller: SignedIn,
    db: Db,
    config: Config,
    body: GateRequest | None = None,
    format: Literal["json", "markdown", "junit"] = "json",
) -> Response:
    """Gate the newest build, or the `candidate`. It changes nothing, and answers 200 whether it passes or not.

    The baseline defaults to the pinned one, or else to the last good build.
    `tree` is a tree's document, to use in place of the project's.
    """
    body = body or GateRequest()
    options = GateOptions(body.baseline, body.candidate, body.fail_under, body.node, body.allow_failed_runs)
    tree = None
    if body.tree is not None:
        tree = parse_tree(
            body.tree, trees.limits_for(db, caller, project_id=project_id, limits=config.limits)
        )
    gate = gates.run(db, caller, project_id=project_id, options=options, tree_id=body.tree_id, tree=tree)
    if format == "markdown":
        return Response(markdown(gate), media_type="text/markdown")
    return Response(junit(gate), media_type="application/xml") if format == "junit" else encoded(gate)
