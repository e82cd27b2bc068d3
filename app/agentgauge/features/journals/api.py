"""Posting events, and reading journals and their evidence."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, Response

from agentgauge.features.journals import events as journal_events
from agentgauge.features.journals import evidence as journal_evidence
from agentgauge.features.journals import interactions as journal_interactions
from agentgauge.features.journals import journals
from agentgauge.features.journals import rules as journal_rules
from agentgauge.features.journals.rules import ProjectRules
from agentgauge.features.runs import variants
from agentgauge.features.runs.receipts import Receipt
from agentgauge.journal.events import csv_columns, csv_row
from agentgauge.journal.selection import EventSelection
from agentgauge.web.bodies import Body, RawBody, declares, decode, encoded
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.downloads import answers_with, csv_download

router = APIRouter(tags=["journals"])


class EventBatch(msgspec.Struct, forbid_unknown_fields=True):
    events: list[dict[str, Any]]
    key: str | None = None


class InteractionTag(Body):
    goal: str | None
    seen: str | None = None


Selected = Annotated[EventSelection, Depends(EventSelection)]


@router.post("/runs/{run_id}/events", openapi_extra=declares(EventBatch))
def add_events(run_id: int, body: RawBody, caller: SignedIn, db: Db) -> Receipt:
    """Add events to a run's journal. It answers once they are all on disk. Sending a `key` again changes nothing."""
    batch = decode(body, EventBatch)
    return journals.record(db, caller, run_id=run_id, events=batch.events, key=batch.key)


@router.get("/runs/{run_id}/events")
def list_events(
    run_id: int, selection: Selected, window: Paging, caller: SignedIn, db: Db, line: int | None = None
) -> Response:
    """List the journal's lines as they arrived. A figure's `lines` is a query for this. `line` picks its page."""
    return encoded(
        journal_events.page(db, caller, run_id=run_id, selection=selection, window=window, line=line)
    )


@router.get("/runs/{run_id}/events.csv", response_class=Response, responses=answers_with("text/csv"))
def export_events(run_id: int, selection: Selected, caller: SignedIn, db: Db) -> Response:
    """Download every selected event, in the open format."""
    clock, events = journal_events.export(db, caller, run_id=run_id, selection=selection)
    return csv_download(csv_columns(clock), map(csv_row, events), f"journal-{run_id}")


@router.get("/runs/{run_id}/journal")
def get_journal(run_id: int, caller: SignedIn, db: Db, agent: str | None = None) -> Response:
    """Get a journal's figures, suggested ratings and unread lines, and the data of its page's charts."""
    return encoded(journals.get(db, caller, run_id=run_id, agent=agent))


@router.get("/runs/{run_id}/interactions")
def list_interactions(run_id: int, window: Paging, caller: SignedIn, db: Db) -> Response:
    return encoded(journal_interactions.page(db, caller, run_id=run_id, window=window))


@router.put("/runs/{run_id}/interactions/{line}", status_code=204)
def tag_interaction(run_id: int, line: int, body: InteractionTag, caller: SignedIn, db: Db) -> None:
    """Tag the interaction that holds this line; null untags it. Refused if its goal is no longer `seen`."""
    journal_interactions.tag(db, caller, run_id=run_id, line=line, goal=body.goal, seen=body.seen)


@router.get("/projects/{project_id}/journals")
def list_journals(
    project_id: int, window: Paging, caller: SignedIn, db: Db, variant: str | None = None
) -> Response:
    return encoded(journals.list_journals(db, caller, project_id=project_id, window=window, variant=variant))


@router.get("/projects/{project_id}/journal-comparison")
def compare_journals(project_id: int, caller: SignedIn, db: Db) -> Response:
    """Compare the main figures of the four newest variants that have journals, each pooled over its journals."""
    return encoded(journal_evidence.compare_newest(db, caller, project_id=project_id))


@router.get("/variants/{variant_id}/evidence")
def get_variant_evidence(variant_id: int, caller: SignedIn, db: Db, agent: str | None = None) -> Response:
    """Get the evidence of all the variant's journals, pooled."""
    variants.get(db, caller, variant_id=variant_id)
    return encoded(journal_evidence.variant_evidence(db, variant_id=variant_id, character=agent))


@router.get("/projects/{project_id}/journal-settings")
def get_journal_settings(project_id: int, caller: SignedIn, db: Db) -> Response:
    return encoded(journal_rules.get(db, caller, project_id=project_id))


@router.put("/projects/{project_id}/journal-settings", openapi_extra=declares(ProjectRules))
def put_journal_settings(project_id: int, body: RawBody, caller: SignedIn, db: Db) -> Response:
    """Set the rules by which journals are judged.

    What is left out goes back to its default. Give the `revision` that you read, to overwrite nobody.
    """
    return encoded(journal_rules.save(db, caller, project_id=project_id, rules=decode(body, ProjectRules)))
