"""Rubrics, their weights, and the game's traits."""

from fastapi import APIRouter

from agentgauge.features.ratings import rubrics, unused_rubrics
from agentgauge.features.ratings.rubrics import RubricVersion, StoredTraits
from agentgauge.rating.rubric import Rubric, Traits
from agentgauge.store.paging import Page, slice_of
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter(prefix="/projects/{project_id}", tags=["rubrics"])


class NewRubric(Body):
    rubric: Rubric


class RubricChange(NewRubric):
    version: int | None = None


class Weights(Body):
    game_type: str | None = None
    weights: dict[str, float] | None = None
    version: int | None = None


class TraitsChange(Body):
    traits: Traits
    revision: int | None = None


@router.get("/rubrics")
def list_rubrics(
    project_id: int, window: Paging, caller: SignedIn, db: Db, deleted: bool = False
) -> Page[RubricVersion]:
    """List the newest version of each rubric. Every project has `game` and `player`."""
    return slice_of(rubrics.list_rubrics(db, caller, project_id=project_id, deleted=deleted), window)


@router.post("/rubrics", status_code=201)
def create_rubric(project_id: int, body: NewRubric, caller: SignedIn, db: Db) -> RubricVersion:
    return rubrics.create(db, caller, project_id=project_id, rubric=body.rubric)


@router.get("/rubrics/{key}")
def get_rubric(
    project_id: int, key: str, caller: SignedIn, db: Db, version: int | None = None
) -> RubricVersion:
    return rubrics.get(db, caller, project_id=project_id, key=key).at(version)


@router.get("/rubrics/{key}/versions")
def list_rubric_versions(
    project_id: int, key: str, window: Paging, caller: SignedIn, db: Db
) -> Page[RubricVersion]:
    return slice_of(list(rubrics.get(db, caller, project_id=project_id, key=key).versions), window)


@router.put("/rubrics/{key}")
def change_rubric(project_id: int, key: str, body: RubricChange, caller: SignedIn, db: Db) -> RubricVersion:
    """Add a version. Give the `version` that you read, to be refused if somebody has added one since."""
    return rubrics.change(db, caller, project_id=project_id, key=key, rubric=body.rubric, seen=body.version)


@router.delete("/rubrics/{key}", status_code=204)
def delete_rubric(project_id: int, key: str, caller: SignedIn, db: Db) -> None:
    """Refused for a built-in rubric, and for one that has ratings or an open invitation."""
    unused_rubrics.set_deleted(db, caller, project_id=project_id, key=key, deleted=True)


@router.post("/rubrics/{key}/restore", status_code=204)
def restore_rubric(project_id: int, key: str, caller: SignedIn, db: Db) -> None:
    unused_rubrics.set_deleted(db, caller, project_id=project_id, key=key, deleted=False)


@router.put("/rubrics/{key}/weights")
def set_rubric_weights(project_id: int, key: str, body: Weights, caller: SignedIn, db: Db) -> RubricVersion:
    """Take a game type's weights, then any `weights` by criterion key. This adds a version."""
    return rubrics.set_weights(
        db,
        caller,
        project_id=project_id,
        key=key,
        game_type=body.game_type,
        weights=body.weights,
        seen=body.version,
    )


@router.get("/traits")
def get_traits(project_id: int, caller: SignedIn, db: Db) -> StoredTraits:
    return rubrics.get_traits(db, caller, project_id=project_id)


@router.put("/traits")
def put_traits(project_id: int, body: TraitsChange, caller: SignedIn, db: Db) -> StoredTraits:
    return rubrics.put_traits(db, caller, project_id=project_id, traits=body.traits, revision=body.revision)
