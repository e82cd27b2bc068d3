"""Variants."""

from datetime import datetime

from fastapi import APIRouter

from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import Change, Variant
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter(tags=["variants"])


class VariantDetails(Body):
    date: datetime | None = None
    commit: str | None = None
    note: str | None = None
    is_baseline: bool | None = None
    accepted: bool | None = None
    left_out: bool | None = None


class NewVariant(VariantDetails):
    name: str


class VariantChange(VariantDetails):
    name: str | None = None
    revision: int | None = None


@router.post("/projects/{project_id}/variants")
def put_variant(project_id: int, body: NewVariant, caller: SignedIn, db: Db) -> Variant:
    """Make the variant of this name if there is none, and set the details that are given."""
    return variants.put(db, caller, project_id=project_id, name=body.name, change=Change(**dict(body)))


@router.get("/projects/{project_id}/variants")
def list_variants(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Variant]:
    return variants.list_variants(db, caller, project_id=project_id, window=window)


@router.get("/variants/{variant_id}")
def get_variant(variant_id: int, caller: SignedIn, db: Db) -> Variant:
    return variants.get(db, caller, variant_id=variant_id)


@router.patch("/variants/{variant_id}")
def change_variant(variant_id: int, body: VariantChange, caller: SignedIn, db: Db) -> Variant:
    """Change a variant's details.

    Give the `revision` that you read, to be refused if somebody has changed the variant since.
    """
    return variants.change(db, caller, variant_id=variant_id, change=Change(**dict(body)))
