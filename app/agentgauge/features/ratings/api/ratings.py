"""Rating as a signed-in user, the results, and the raters."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import StrictFloat, StrictInt

from agentgauge.features.ratings import answers, forms, raters, results
from agentgauge.features.ratings.answers import ListedRating
from agentgauge.features.ratings.forms import RatingForm, Reply
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.features.ratings.raters import StoredRater
from agentgauge.features.ratings.results import ProjectScore, RatingResults
from agentgauge.store.paging import Page, slice_of
from agentgauge.web.bodies import Body, encoded
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter(tags=["ratings"])


# A fraction gets this far, so that its refusal can name the scale.
Given = StrictInt | StrictFloat | str | None


class NotedAnswer(Body):
    """An answer with a note and cited lines.

    `lines` cite journal lines as `<run id>:<line>`. Left out, those cited before stay.
    """

    answer: Given = None
    note: str = ""
    lines: tuple[str, ...] | None = None


class FilledForm(Body):
    """A rater's answers. By criterion key, each answer is a level, its label, "cannot judge", or free text.

    A question that is left out keeps its answer. Null takes an answer back.
    """

    answers: dict[str, Given | NotedAnswer]
    character: str = ""
    run_id: int | None = None
    version: int | None = None
    draft: bool = False

    @property
    def replies(self) -> dict[str, Reply]:
        return {
            key: Reply(**dict(given)) if isinstance(given, NotedAnswer) else Reply(given)
            for key, given in self.answers.items()
        }


class NewRating(FilledForm):
    variant: str
    rubric: str = "game"
    rater: str | None = None


async def _subject(
    variant_id: int, rubric: str = "game", character: str = "", run_id: int | None = None
) -> RatingSubject:
    return RatingSubject(variant_id, character, run_id, rubric)


Asked = Annotated[RatingSubject, Depends(_subject)]


@router.post("/projects/{project_id}/ratings")
def rate(project_id: int, body: NewRating, caller: SignedIn, db: Db) -> RatingForm:
    """Submit or amend your rating of the named variant, or that of a named `rater`. The reply has its E."""
    return forms.save_by_name(
        db,
        caller,
        project_id=project_id,
        variant=body.variant,
        subject=RatingSubject(0, body.character, body.run_id, body.rubric, body.rater),
        replies=body.replies,
        version=body.version,
        draft=body.draft,
    )


@router.get("/variants/{variant_id}/rating-form")
def get_rating_form(subject: Asked, caller: SignedIn, db: Db) -> RatingForm:
    return forms.open_form(db, caller, subject=subject)


@router.get("/variants/{variant_id}/rating-form/evidence")
def get_rating_evidence(subject: Asked, caller: SignedIn, db: Db) -> Response:
    """The journals' figures and suggested rating for each of the five criteria."""
    return encoded(forms.evidence_figures(db, caller, subject=subject))


@router.get("/variants/{variant_id}/rating-form/lines")
def get_rating_lines(request: Request, subject: Asked, caller: SignedIn, db: Db) -> Response:
    """The journal lines that a figure selects, or with `lines=12:3,12:4` those that an answer cites."""
    return encoded(forms.evidence_lines(db, caller, subject=subject, query=request.query_params))


@router.get("/projects/{project_id}/ratings")
def list_ratings(
    project_id: int,
    window: Paging,
    caller: SignedIn,
    db: Db,
    rubric: str = "game",
    variant: str | None = None,
    rater: str | None = None,
) -> Page[ListedRating]:
    return answers.list_ratings(
        db, caller, project_id=project_id, key=rubric, window=window, variant=variant, rater=rater
    )


@router.get("/projects/{project_id}/ratings/results")
def get_rating_results(
    project_id: int, caller: SignedIn, db: Db, rubric: str = "game", version: int | None = None
) -> RatingResults:
    """Each variant's E and criteria, agreement, and the disputed answers."""
    return results.get(db, caller, project_id=project_id, key=rubric, version=version)


@router.get("/projects/{project_id}/ratings/across-projects")
def compare_rated_projects(
    project_id: int, window: Paging, caller: SignedIn, db: Db, rubric: str = "game"
) -> Page[ProjectScore]:
    return slice_of(results.across_projects(db, caller, project_id=project_id, key=rubric), window)


@router.delete("/ratings/{rating_id}", status_code=204)
def delete_rating(rating_id: int, caller: SignedIn, db: Db) -> None:
    answers.set_deleted(db, caller, rating_id=rating_id, deleted=True)


@router.post("/ratings/{rating_id}/restore", status_code=204)
def restore_rating(rating_id: int, caller: SignedIn, db: Db) -> None:
    answers.set_deleted(db, caller, rating_id=rating_id, deleted=False)


@router.get("/projects/{project_id}/raters")
def list_raters(
    project_id: int, window: Paging, caller: SignedIn, db: Db, deleted: bool = False
) -> Page[StoredRater]:
    return raters.list_raters(db, caller, project_id=project_id, window=window, deleted=deleted)


@router.delete("/raters/{rater_id}", status_code=204)
def delete_rater(rater_id: int, caller: SignedIn, db: Db, for_good: bool = False) -> None:
    """Delete one rater's answers. With `for_good`, they are erased and cannot be restored."""
    raters.delete(db, caller, rater_id=rater_id, for_good=for_good)


@router.post("/raters/{rater_id}/restore", status_code=204)
def restore_rater(rater_id: int, caller: SignedIn, db: Db) -> None:
    raters.restore(db, caller, rater_id=rater_id)
