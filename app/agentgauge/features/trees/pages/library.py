"""The pages of the library, and of mapping one of its trees to the project's metrics."""

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import check_role
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.trees import drafts, library
from agentgauge.features.trees.pages.common import TREE, TREES, CurrentTree, address
from agentgauge.features.trees.pages.wording import scale_in_words
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import quoted

router = APIRouter()

_LIBRARY = TREES + "/library"


@router.get(_LIBRARY)
def library_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    return render(
        request,
        "trees/library.html",
        project=project,
        entries=library.list_entries(db, caller, window=window),
        deleted=library.list_entries(db, caller, window=Window(), deleted=True).items,
    )


@router.post(TREE + "/share")
def add(stored: CurrentTree, caller: SignedIn, db: Db) -> Response:
    check_role(db, caller, project_id=stored.project_id)
    library.add(db, caller, tree=stored.tree)
    notice = f"Everybody with an account can now start from {quoted(stored.tree.name)}."
    return redirect(f"/projects/{stored.project_id}/trees/library", notice)


@router.get(_LIBRARY + "/{key}")
def mapping_page(request: Request, project: CurrentProject, key: str, caller: SignedIn, db: Db) -> Response:
    return render(
        request,
        "trees/mapping.html",
        project=project,
        entry=library.get(db, caller, key=key),
        proposed=library.propose(db, caller, project_id=project.id, key=key),
        metrics=drafts.metric_names(db, caller, project_id=project.id),
        scale_in_words=scale_in_words,
    )


@router.post(_LIBRARY + "/{key}")
def use(
    form: Submitted, project: CurrentProject, key: str, caller: SignedIn, db: Db, settings: Config
) -> Response:
    form.shown_by(lambda: mapping_page(form.request, project, key, caller, db))
    leaves = dict(enumerate(library.get(db, caller, key=key).tree.root.leaves()))
    typed = {leaf.name: form.text(f"metric.{place}") or None for place, leaf in leaves.items()}
    stored = library.use(
        db,
        caller,
        project_id=project.id,
        key=key,
        metrics={name: metric for name, metric in typed.items() if metric or "keep" not in form},
        fit=[leaf.name for place, leaf in leaves.items() if f"fit.{place}" in form],
        limits=settings.limits,
    )
    return redirect(address(stored), "The tree is yours now. Check each scale against your data.")


@router.post(_LIBRARY + "/{key}/delete")
def delete(project: CurrentProject, key: str, caller: SignedIn, db: Db) -> Response:
    library.delete(db, caller, key=key)
    return redirect(
        f"/projects/{project.id}/trees/library", "Removed from the library. You can restore it below."
    )


@router.post(_LIBRARY + "/{key}/restore")
def restore(project: CurrentProject, key: str, caller: SignedIn, db: Db) -> Response:
    library.restore(db, caller, key=key)
    return redirect(f"/projects/{project.id}/trees/library", "The tree is back in the library.")
