"""The list of rubrics, their editor and their weights, and the game's traits."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError

from agentgauge.errors import BadInput
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.ratings import rubrics, unused_rubrics
from agentgauge.features.ratings.pages.rubric_fields import (
    blank_fields,
    changes,
    fields_of,
    rearranged,
    typed_fields,
    typed_rubric,
)
from agentgauge.features.ratings.rubrics import RubricVersion, RubricVersions
from agentgauge.rating.library import BUILT_IN
from agentgauge.rating.rubric import CHOICES, Traits
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url

router = APIRouter(prefix="/projects/{project_id}/ratings")


@router.get("/rubrics")
def rubrics_page(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    return render(
        request,
        "ratings/rubrics.html",
        project=project,
        rubrics=rubrics.list_rubrics(db, caller, project_id=project.id),
        deleted=rubrics.list_rubrics(db, caller, project_id=project.id, deleted=True),
        built_in=BUILT_IN,
        stored=rubrics.get_traits(db, caller, project_id=project.id),
        choices=CHOICES,
    )


@router.post("/traits")
def save_traits(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: rubrics_page(form.request, project, caller, db))
    revision = form.integer("revision", "The revision")
    rubrics.put_traits(db, caller, project_id=project.id, traits=_typed_traits(form), revision=revision)
    return redirect(f"/projects/{project.id}/ratings/rubrics", "The game's traits are saved.")


@router.get("/rubrics/new")
def new_rubric_page(
    request: Request, project: CurrentProject, caller: SignedIn, db: Db, source: str = ""
) -> Response:
    copied = rubrics.get(db, caller, project_id=project.id, key=source).newest if source else None
    return _editor(request, project, None, copied)


@router.post("/rubrics/new")
def create_rubric(
    project: CurrentProject, form: Submitted, caller: SignedIn, db: Db, source: str = ""
) -> Response:
    copied = rubrics.get(db, caller, project_id=project.id, key=source).newest if source else None
    if "arrange" in form:
        return _editor(form.request, project, None, copied, form)
    form.shown_by(lambda: _editor(form.request, project, None, copied, form))
    rubric = typed_rubric(form, copied.rubric if copied else None)
    return _saved(project, rubrics.create(db, caller, project_id=project.id, rubric=rubric))


@router.get("/rubrics/{key}/edit")
def edit_rubric_page(
    request: Request, project: CurrentProject, key: str, caller: SignedIn, db: Db, version: int | None = None
) -> Response:
    lineage = rubrics.get(db, caller, project_id=project.id, key=key)
    return _editor(request, project, lineage, lineage.at(version))


@router.post("/rubrics/{key}/edit")
def change_rubric(
    project: CurrentProject, key: str, form: Submitted, caller: SignedIn, db: Db, version: int | None = None
) -> Response:
    lineage = rubrics.get(db, caller, project_id=project.id, key=key)
    source = lineage.at(version)
    if "arrange" in form:
        return _editor(form.request, project, lineage, source, form)
    form.shown_by(lambda: _editor(form.request, project, lineage, source, form))
    rubric, seen = typed_rubric(form, source.rubric), form.integer("seen", "The rubric's version")
    return _saved(
        project, rubrics.change(db, caller, project_id=project.id, key=key, rubric=rubric, seen=seen)
    )


@router.post("/rubrics/{key}/delete")
def delete_rubric(project: CurrentProject, key: str, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: rubrics_page(form.request, project, caller, db))
    unused_rubrics.set_deleted(db, caller, project_id=project.id, key=key, deleted=True)
    return redirect(
        f"/projects/{project.id}/ratings/rubrics", "The rubric is deleted. You can restore it below."
    )


@router.post("/rubrics/{key}/restore")
def restore_rubric(project: CurrentProject, key: str, caller: SignedIn, db: Db) -> Response:
    unused_rubrics.set_deleted(db, caller, project_id=project.id, key=key, deleted=False)
    return redirect(f"/projects/{project.id}/ratings/rubrics", "The rubric is back.")


@router.get("/rubrics/{key}/weights")
def weights_page(
    request: Request, project: CurrentProject, key: str, caller: SignedIn, db: Db, game_type: str = ""
) -> Response:
    newest = rubrics.get(db, caller, project_id=project.id, key=key).newest
    shown = newest.rubric.for_game_type(game_type) if game_type else newest.rubric
    return render(request, "ratings/weights.html", project=project, newest=newest, rubric=shown)


@router.post("/rubrics/{key}/weights")
def save_weights(project: CurrentProject, key: str, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: weights_page(form.request, project, key, caller, db))
    seen = form.integer("seen", "The rubric's version")
    criteria = rubrics.get(db, caller, project_id=project.id, key=key).at(seen).rubric.criteria
    weights = {
        c.key: form.number(f"criteria.{i}.weight", "A weight") for i, c in enumerate(criteria) if c.scale
    }
    game_type = form.text("game_type")
    saved = rubrics.set_weights(
        db, caller, project_id=project.id, key=key, game_type=game_type, weights=weights, seen=seen
    )
    notice = f"These weights are version {saved.version} of the rubric. No answer has changed."
    return redirect(url(f"/projects/{project.id}/ratings", rubric=key), notice)


def _editor(
    request: Request,
    project: CurrentProject,
    lineage: RubricVersions | None,
    source: RubricVersion | None,
    form: Form | None = None,
) -> Response:
    """Render the rubric editor.

    `lineage` is None for a new rubric. The fields come from `form` if there is one, else from `source`.
    """
    about = {"name": "", "description": "", "seen": str(lineage.newest.version) if lineage else ""}
    opened = -1
    if form is not None:
        criteria, opened = rearranged(typed_fields(form), form.text("arrange"))
        about = {name: form.text(name) for name in about}
    elif source is not None:
        criteria = [fields_of(criterion) for criterion in source.rubric.criteria]
        name = source.rubric.name if lineage else f"Copy of {source.rubric.name}"
        about |= {"name": name, "description": source.rubric.description}
    else:
        criteria = [blank_fields()]
    versions = lineage.versions if lineage else ()
    begun = next((past for past in versions if str(past.version) == about["seen"]), None)
    return render(
        request,
        "ratings/editor.html",
        project=project,
        lineage=lineage,
        about=about,
        criteria=criteria,
        opened=opened,
        theirs=list(changes(begun.rubric, versions[-1].rubric)) if begun else [],
    )


def _saved(project: CurrentProject, saved: RubricVersion) -> Response:
    notice = f"{saved.rubric.name} is saved as version {saved.version}."
    return redirect(f"/projects/{project.id}/ratings/rubrics#rubric-{quote(saved.rubric.key)}", notice)


def _typed_traits(form: Form) -> Traits:
    agents = form.integer("agents", "The number of agents") if form.text("agents") else None
    try:
        return Traits.model_validate(
            {"agents": agents, **{name: form.text(name) or None for name in CHOICES}}
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(
            f"The trait “{fault['loc'][0]}”: {fault['msg']}.", field=str(fault["loc"][0])
        ) from None
