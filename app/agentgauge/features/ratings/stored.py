"""Converts between rows and ratings. Nothing here checks access: it serves the other services."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, case, select
from sqlalchemy.orm import Session

from agentgauge.features.ratings.rubrics import RubricVersions
from agentgauge.rating.answers import Answer, Rater, Rating
from agentgauge.rating.masking import Verbatim
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.ratings import RaterRow, RatingRow


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredRating(Rating):
    """A rating with its row's ids.

    `version` is the newest version of the rubric that any of its answers was given under.
    """

    id: int
    rater_id: int
    variant_id: int
    run_id: int | None
    version: int
    submitted_at: datetime
    sheet_id: int | None


@dataclass(frozen=True, slots=True)
class GivenAnswer:
    """An answer as pages and the API show it. `title` and `label` are as they were when it was given."""

    title: str
    level: int | float | None
    label: str
    cannot_judge: bool
    note: str
    lines: Verbatim[tuple[str, ...]]

    @classmethod
    def of(cls, answer: Answer) -> "GivenAnswer":
        title = answer.criterion.title
        return cls(title, answer.level, answer.label, answer.cannot_judge, answer.note, answer.lines)


def encode(answers: Mapping[str, Answer]) -> dict[str, Any]:
    """Encode answers for storage: by criterion key, the rubric's version and whichever parts were given."""
    return {
        key: {"version": answer.version, **given_parts(answer), **({"blind": True} if answer.blind else {})}
        for key, answer in answers.items()
    }


def given_parts(answer: Answer) -> dict[str, Any]:
    parts = {"cannot_judge": answer.cannot_judge, "note": answer.note, "lines": list(answer.lines)}
    level = {} if answer.level is None else {"level": answer.level}
    return level | {name: part for name, part in parts.items() if part}


class Decoder:
    def __init__(self, lineage: RubricVersions) -> None:
        self._asked = {(v.version, c.key): c for v in lineage.versions for c in v.rubric.criteria}

    def __call__(self, document: Mapping[str, Any]) -> dict[str, Answer]:
        return {
            key: Answer(
                self._asked[parts["version"], key],
                parts.get("level"),
                parts.get("cannot_judge", False),
                parts.get("note", ""),
                tuple(parts.get("lines", ())),
                parts["version"],
                parts.get("blind", False),
            )
            for key, parts in document.items()
        }


def counting(*conditions: ColumnElement[bool]) -> Select[RatingRow]:
    """The query for submitted ratings that nobody has deleted."""
    return (
        select(RatingRow)
        .join(RaterRow)
        .join(VariantRow, VariantRow.id == RatingRow.variant_id)
        .where(
            RatingRow.submitted_at.is_not(None),
            RatingRow.deleted_at.is_(None),
            RaterRow.deleted_at.is_(None),
            ~VariantRow.hidden,
            *conditions,
        )
    )


def latest_ids(session: Session, *conditions: ColumnElement[bool]) -> list[tuple[int, str]]:
    """List the id and the rater's name of each rating that `load` would give, the newest first, without its answers."""
    occasion = case((RatingRow.run_id.is_(None), RatingRow.occasion), else_="")
    same = (
        RatingRow.rater_id,
        RatingRow.variant_id,
        RatingRow.character,
        RatingRow.run_id,
        occasion,
        RatingRow.item,
    )
    query = counting(*conditions).with_only_columns(RatingRow.id, RaterRow.name, *same)
    latest: dict[tuple[Any, ...], tuple[int, str]] = {}
    for row in session.connection().execute(
        query.order_by(RatingRow.submitted_at.desc(), RatingRow.id.desc())
    ):
        latest.setdefault(row[2:], (row[0], row[1]))
    return list(latest.values())


def load(session: Session, lineage: RubricVersions, *conditions: ColumnElement[bool]) -> list[StoredRating]:
    """The ratings that count, oldest first. Of two by one rater on one thing, that is the later."""
    if lineage.id is None:
        return []
    rows = session.execute(
        counting(RatingRow.rubric_id == lineage.id, *conditions)
        .outerjoin(RunRow, RunRow.id == RatingRow.run_id)
        .with_only_columns(
            *RatingRow.__table__.columns,
            RaterRow.name.label("rater"),
            VariantRow.name.label("variant"),
            RunRow.name.label("run"),
            RunRow.task,
            RunRow.seed,
        )
        .order_by(RatingRow.submitted_at, RatingRow.id)
    )
    latest = {(r.rater_id, r.variant_id, r.character, _run(r), r.item): r for r in rows}
    decode = Decoder(lineage)
    return [
        StoredRating(
            Rater(str(row.rater_id), row.rater),
            row.variant,
            decode(row.answers),
            row.character or None,
            _run(row),
            row.player,
            row.item or None,
            _played(row),
            id=row.id,
            rater_id=row.rater_id,
            variant_id=row.variant_id,
            run_id=row.run_id,
            version=max(parts["version"] for parts in row.answers.values()),
            submitted_at=row.submitted_at,
            sheet_id=row.sheet_id,
        )
        for row in latest.values()
    ]


def _run(row: Row[*tuple[Any, ...]]) -> str | None:
    return f"{row.run} (#{row.run_id})" if row.run_id else row.occasion or None


def _played(row: Row[*tuple[Any, ...]]) -> str | None:
    """A run's task, or else its seed, which is one unit across scenarios."""
    return row.task or (None if row.seed is None else f"seed {row.seed}")
