"""What a variant's journals say, for its rating form.

Invited raters reach these too, so the form's service checks the caller, and nothing here leaves the variant.
For a blind rater it gives `read_as`: journals are then numbered, and sorted and searched as that rater reads them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, find, project_for
from agentgauge.errors import BadInput
from agentgauge.features.journals import events as journal_events
from agentgauge.features.journals.cache import FIGURES, FINDINGS, derived
from agentgauge.features.journals.events import JournalLine
from agentgauge.features.journals.rules import in_force
from agentgauge.features.journals.runs import journals_of, logging_variants, whole_runs
from agentgauge.features.runs import variants
from agentgauge.features.runs.runs import unit_columns, unit_of
from agentgauge.journal.comparison import JournalComparison, compare
from agentgauge.journal.evidence import CriterionEvidence, JournalResults, gather_evidence
from agentgauge.journal.overview import LANES
from agentgauge.journal.rules import JournalRules
from agentgauge.journal.selection import EventSelection, ReadAs
from agentgauge.rating.masking import Verbatim
from agentgauge.store.blocks import by_blocks
from agentgauge.store.database import Database, batches
from agentgauge.store.paging import Window
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.wording import quoted

_LINES_A_PAGE = 50
_JOURNALS_WITH_FINDINGS = 3
_REF = re.compile(r"([0-9]{1,10}):([0-9]{1,12})")


_VARIANTS_COMPARED, _VARIANTS_SEARCHED = 4, 20


class JournalTitle(Struct, frozen=True):
    run_id: int
    title: str


class VariantEvidence(Struct, frozen=True):
    """The evidence on a variant, with its figures pooled over `journals`. Findings are those of the newest few."""

    journals: list[JournalTitle]
    run_id: int | None
    agents: list[str]
    criteria: dict[str, CriterionEvidence]


class VariantLines(Struct, frozen=True):
    """A page of lines from a variant's journals.

    `query` asks for the same lines again; add `offset` to it for another page.
    """

    described: Verbatim[str]
    query: Verbatim[dict[str, str]]
    titles: dict[int, str]
    items: list[JournalLine]
    total: int
    limit: int
    offset: int


@dataclass(frozen=True, slots=True)
class _Journals:
    """A variant's journals by run, oldest first. `counted` are those that are not left out."""

    project_id: int
    rules: JournalRules
    titles: dict[int, str]
    events: dict[int, int]
    counted: list[int]

    def chosen(self, run_id: int | None) -> list[int]:
        return self.counted if run_id is None else [run_id] if run_id in self.titles else []


def variant_evidence(
    db: Database,
    *,
    variant_id: int,
    run_id: int | None = None,
    character: str | None = None,
    read_as: ReadAs | None = None,
) -> VariantEvidence:
    journals = _journals(db, variant_id, hide_names=read_as is not None)
    chosen = journals.chosen(run_id)
    figures = derived(db, journals.project_id, chosen, [FIGURES])
    findings = derived(db, journals.project_id, chosen[-_JOURNALS_WITH_FINDINGS:], [FINDINGS])
    measured = [
        JournalResults(figures[run][FIGURES], findings[run][FINDINGS] if run in findings else {})
        for run in chosen
    ]
    agents = sorted({agent for journal in measured for agent in journal.figures.agents}, key=read_as or str)
    criteria = gather_evidence(measured, journals.rules, agent=character or None, most_agents=LANES)
    return VariantEvidence(
        journals=[JournalTitle(run, journals.titles[run]) for run in chosen],
        run_id=run_id,
        agents=agents,
        criteria={
            key: replace(found, by_agent={a: found.by_agent[a] for a in agents if a in found.by_agent})
            for key, found in criteria.items()
        },
    )


def variant_agents(db: Database, *, variant_id: int) -> list[str]:
    """List the agents of all the variant's journals, in the order of their first lines."""
    journals = _journals(db, variant_id, hide_names=False)
    found = derived(db, journals.project_id, journals.titles, [FIGURES])
    return list(dict.fromkeys(agent for run in sorted(found) for agent in found[run][FIGURES].agents))


def variant_lines(
    db: Database, *, variant_id: int, query: Mapping[str, str], read_as: ReadAs | None = None
) -> VariantLines:
    """Find lines in a variant's journals.

    `query` is a selection, within one `journal` if that is given; or `lines`, refs between commas.
    """
    journals = _journals(db, variant_id, hide_names=read_as is not None)
    selection = EventSelection.of(query)
    wanted: dict[int, EventSelection | list[int]]
    if "lines" in query:
        wanted = dict(_numbers(_known(journals, query["lines"].split(","))))
    else:
        wanted = dict.fromkeys(journals.chosen(_whole_number(query, "journal")), selection)
    window = Window(_LINES_A_PAGE, _whole_number(query, "offset") or 0)
    page = journal_events.across(db, journals.project_id, wanted, window, read_as or str)
    return VariantLines(
        described="that the answer cites" if "lines" in query else selection.described,
        query=selection.query | {key: query[key] for key in ("journal", "lines") if key in query},
        titles={line.run_id: journals.titles[line.run_id] for line in page.items},
        items=page.items,
        total=page.total,
        limit=page.limit,
        offset=page.offset,
    )


def known_lines(db: Database, *, variant_id: int, refs: Iterable[str]) -> list[str]:
    """Keep those of the refs that are lines of this variant's journals."""
    return _known(_journals(db, variant_id, hide_names=False), refs)


def _journals(db: Database, variant_id: int, hide_names: bool) -> _Journals:
    with db.read() as session:
        variant = find(session, VariantRow, variant_id, "variant")
        runs = session.execute(
            select(RunRow.id, RunRow.name, RunRow.left_out, JournalRow.events)
            .join(JournalRow, JournalRow.run_id == RunRow.id)
            .where(RunRow.variant_id == variant_id, ~RunRow.hidden, JournalRow.events > 0)
            .order_by(RunRow.id)
        ).all()
        return _Journals(
            project_id=variant.project_id,
            rules=in_force(session, variant.project_id),
            titles={run.id: f"Journal {n}" if hide_names else run.name for n, run in enumerate(runs, 1)},
            events={run.id: run.events for run in runs},
            counted=[run.id for run in runs if not run.left_out],
        )


def _known(journals: _Journals, refs: Iterable[str]) -> list[str]:
    found = filter(None, map(_REF.fullmatch, refs))
    return [ref[0] for ref in found if 0 < int(ref[2]) <= journals.events.get(int(ref[1]), 0)]


def _numbers(refs: Iterable[str]) -> dict[int, list[int]]:
    by_run = defaultdict(list)
    for ref in refs:
        run_id, line = map(int, ref.split(":"))
        by_run[run_id].append(line)
    return by_run


def _whole_number(query: Mapping[str, str], key: str) -> int | None:
    if not (text := query.get(key)):
        return None
    if not re.fullmatch("[0-9]{1,12}", text):
        raise BadInput(f"{key} is {quoted(text)}, but must be a whole number.", field=key)
    return int(text)


def _has_journal(session: Session, variant_ids: Sequence[int]) -> bool:
    logged = select(RunRow.id).join(JournalRow).where(RunRow.variant_id.in_(variant_ids))
    return session.scalar(logged.limit(1)) is not None


def compare_newest(db: Database, caller: Caller, *, project_id: int) -> JournalComparison:
    """Compare the journals of the newest variants.

    Runs and variants that are left out of verdicts are left out here too.
    """
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        shown = variants.shown(project_id).where(~VariantRow.left_out)
        rows = session.execute(shown.with_only_columns(VariantRow.id, VariantRow.name))
        counted = variants.in_order(session, project_id, rows)
    has_journals = any(by_blocks(db, project_id, _has_journal))
    newest: list[str] = []
    for some in batches(reversed(counted) if has_journals else (), _VARIANTS_SEARCHED):
        logging = logging_variants(db, project_id, [variant.id for variant in some])
        newest += [variant.name for variant in some if variant.name in logging]
        if len(newest) >= _VARIANTS_COMPARED:
            break
    newest = newest[:_VARIANTS_COMPARED][::-1]
    query = (
        select(VariantRow.name, *unit_columns(db))
        .join_from(RunRow, VariantRow)
        .where(
            VariantRow.project_id == project_id, ~RunRow.hidden, ~RunRow.left_out, VariantRow.name.in_(newest)
        )
    )
    with db.read() as session:
        units = {run[0]: unit_of(name, *run) for name, *run in session.execute(query)}
    return compare(newest, journals_of(db, project_id, whole_runs(db, project_id, units), with_lengths=True))
