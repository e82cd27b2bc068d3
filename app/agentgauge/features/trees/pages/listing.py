"""The pages that list a project's trees, upload one, and show a tree's versions."""

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import check_role
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.trees import starter, trees, versions
from agentgauge.features.trees.pages.common import (
    TREE,
    TREES,
    CurrentTree,
    address,
    uploaded_tree,
    verdict_address,
)
from agentgauge.scoring.starter.building import SOURCE_NAMES
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import quoted

router = APIRouter()


@router.get(TREES)
def trees_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    listed = trees.list_trees(db, caller, project_id=project.id, window=window)
    shown = [trees.get(db, caller, tree_id=each.id) for each in listed.items]
    in_use = shown[0] if shown and not window.offset else None
    return render(
        request,
        "trees/list.html",
        project=project,
        listed=listed,
        shown=shown,
        in_use=in_use,
        unweighed=starter.unweighed(db, caller, project_id=project.id, tree=in_use.tree) if in_use else [],
        source_names=SOURCE_NAMES,
        deleted=trees.list_trees(db, caller, project_id=project.id, window=Window(), deleted=True).items,
    )


@router.get(TREES + "/upload")
def upload_page(request: Request, project: CurrentProject) -> Response:
    return render(request, "trees/upload.html", project=project)


@router.post(TREES + "/upload")
def upload(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db, settings: Config) -> Response:
    check_role(db, caller, project_id=project.id)
    form.shown_by(lambda: upload_page(form.request, project))
    stored = trees.create(db, caller, project_id=project.id, tree=uploaded_tree(form, settings.limits))
    return redirect(verdict_address(stored), f"Added the tree {quoted(stored.tree.name)}.")


@router.post(TREE + "/choose")
def choose(stored: CurrentTree, caller: SignedIn, db: Db) -> Response:
    trees.choose(db, caller, tree_id=stored.id)
    return redirect(
        f"/projects/{stored.project_id}/trees", f"The project now opens on {quoted(stored.tree.name)}."
    )


@router.post(TREE + "/delete")
def delete(stored: CurrentTree, caller: SignedIn, db: Db) -> Response:
    trees.delete(db, caller, tree_id=stored.id)
    notice = f"Deleted {quoted(stored.tree.name)}. You can restore it below."
    return redirect(f"/projects/{stored.project_id}/trees", notice)


@router.post(TREE + "/restore")
def restore(stored: CurrentTree, caller: SignedIn, db: Db) -> Response:
    trees.restore(db, caller, tree_id=stored.id)
    return redirect(f"/projects/{stored.project_id}/trees", f"Restored {quoted(stored.tree.name)}.")


@router.get(TREE + "/versions")
def versions_page(
    request: Request, project: CurrentProject, stored: CurrentTree, window: Paging, caller: SignedIn, db: Db
) -> Response:
    revisions = versions.revisions(
        db, caller, tree_id=stored.id, window=Window(min(window.limit, 20), window.offset)
    )
    return render(request, "trees/versions.html", project=project, stored=stored, revisions=revisions)


@router.post(TREE + "/versions")
def go_back(
    form: Submitted, project: CurrentProject, stored: CurrentTree, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: versions_page(form.request, project, stored, Window(), caller, db))
    version, seen = form.integer("back_to", "The version"), form.integer("version", "The version")
    saved = versions.go_back(db, caller, tree_id=stored.id, version=version, edited_version=seen)
    return redirect(
        f"{address(saved)}/versions", f"Version {saved.version} is now the same as version {version}."
    )
