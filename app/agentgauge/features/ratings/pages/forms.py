"""Rating a variant as a signed-in user."""

from fastapi import APIRouter, Request, Response

from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.ratings import forms, rubrics
from agentgauge.features.ratings.pages.form_handler import FormHandler, add_form_routes, run_id
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.features.runs import variants
from agentgauge.rating.library import GAME
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render, url

router = APIRouter(prefix="/projects/{project_id}/ratings")


def _handler(
    request: Request,
    project: CurrentProject,
    variant_id: int,
    caller: SignedIn,
    db: Db,
    rubric: str = GAME.key,
    character: str = "",
    run: str = "",
) -> FormHandler:
    variants.get(db, caller, variant_id=variant_id, project_id=project.id)
    section = f"/projects/{project.id}/ratings"
    subject = RatingSubject(variant_id, character.strip(), run_id(run), rubric)
    path, home = f"{section}/forms/{variant_id}", url(section, rubric=rubric)
    return FormHandler(request, db, caller, subject, path, home, {"project": project})


add_form_routes(router, "/forms/{variant_id}", _handler)


@router.get("/new")
def start_page(
    request: Request,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    rubric: str = GAME.key,
    variant: str = "",
) -> Response:
    names = variants.names(db, caller, project_id=project.id)
    return render(
        request,
        "ratings/start.html",
        project=project,
        names=names,
        variant=variant or (names[-1] if names else ""),
        chosen=rubrics.get(db, caller, project_id=project.id, key=rubric).newest,
        rubrics=rubrics.list_rubrics(db, caller, project_id=project.id),
    )


@router.post("/new")
def start_rating(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    key = form.text("rubric") or GAME.key
    form.shown_by(lambda: start_page(form.request, project, caller, db, key))
    variant_id = forms.begin(
        db,
        caller,
        project_id=project.id,
        variant=form.text("new_variant") or form.text("variant"),
        key=key,
        is_new=bool(form.text("new_variant")),
        game_type=form.text("game_type"),
        seen=form.integer("version", "The rubric's version") if "version" in form else None,
    )
    return redirect(url(f"/projects/{project.id}/ratings/forms/{variant_id}", rubric=key))
