"""Compares an import's runs with those that the project has, and records the outcome."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import PurePosixPath

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from agentgauge.errors import Diagnostic
from agentgauge.features.imports.repeats import AddedFile
from agentgauge.identity.incoming import Incoming
from agentgauge.identity.ledger import Ledger
from agentgauge.identity.pairing import Tracks
from agentgauge.identity.relabelled import unsplit_names
from agentgauge.identity.versions import RunFile, RunVersion, depths, standing
from agentgauge.records.grouping import grouped
from agentgauge.records.runs import Overlap
from agentgauge.store import matches as stored_matches
from agentgauge.store import settling
from agentgauge.store import variants as stored_variants
from agentgauge.store import versions as stored_versions
from agentgauge.store.database import batches
from agentgauge.store.tables.base import now
from agentgauge.store.tables.imports import ImportFileRow, ImportRow, ImportVersionRow, RunVersionRow, Stage
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.versions import StoredVersionKey

_MOST_FILTERED = 500
_FEWEST_RECENT = 100


def turn(project_id: int) -> str:
    """Name the lock of a project's imports.

    Transactions that change which versions of a project's runs stand take this turn.
    """
    return f"imports of {project_id}"


def stamp(session: Session, project_id: int) -> tuple[int, ...]:
    """Return a fingerprint of a project's imports.

    This changes whenever an import of the project is stored, undone, redone or purged.
    """
    own = (ImportRow.project_id == project_id, ImportRow.stage != "draft")
    return tuple(
        session.execute(select(func.sum(ImportRow.id), func.sum(ImportRow.revision)).where(*own)).one()
    )


def recognise(
    session: Session,
    project_id: int,
    new: Incoming,
    readings: Mapping[str, Sequence[AddedFile]],
    overlap: Overlap | None,
) -> tuple[Ledger, dict[str, list[Diagnostic]]]:
    """Admit each new file. `readings` and the notes that are returned are by the file's name."""

    def load(versions: Sequence[RunVersion]) -> list[Tracks]:
        old = [version for version in versions if isinstance(version.key, StoredVersionKey)]
        found = dict(zip(old, stored_versions.tracks_of(session, old), strict=True)) if old else {}
        return [found[version] if version in found else new.tracks(version) for version in versions]

    ledger = Ledger(load, overlap)
    again = {(added.import_id, added.name) for own in readings.values() for added in own}
    again |= _before_variants_split(session, project_id, new.sources.values())
    earlier = {} if overlap == "keep_both" else _earlier_files(session, ledger, new.sources.values(), again)
    notes = {}
    for name, source in new.sources.items():
        own = [earlier[key] for added in readings[name] if (key := (added.import_id, added.name)) in earlier]
        notes[name] = ledger.admit(source, own)
    return ledger, notes


def record(
    session: Session, import_id: int, new: Incoming, ledger: Ledger, rows: Mapping[Hashable, tuple[int, int]]
) -> None:
    """Store the versions of an import that is done, and bring their runs into view.

    `rows` has the hidden run, and its variant, that was written for each new version's key.
    """
    connection = session.connection()

    def run_id(version: RunVersion) -> int:
        return version.run if isinstance(version.run, int) else rows[version.run][0]

    withdrawals = [(source.name, version) for source, version in ledger.withdrawals]
    fresh: list[RunVersion] = [version for version in new.versions.values() if version not in ledger.copies]
    fresh += [version for _, version in withdrawals]
    ids: dict[RunVersion, int] = {}
    adding = insert(RunVersionRow).returning(
        RunVersionRow.holder_id, RunVersionRow.withdraws, RunVersionRow.id
    )
    for versions in batches(fresh):
        values = [_row(version, run_id(version), rows) for version in versions]
        added: dict[object, int] = {
            (holder, out): id_ for holder, out, id_ in connection.execute(adding, values)
        }
        ids |= {it: added[row["holder_id"], it.withdraws] for it, row in zip(versions, values, strict=True)}
    held = dict.fromkeys((name, ledger.copies.get(it, it)) for name, it in chain(new.shares(), withdrawals))
    for links in batches(held):
        values = [
            {"import_id": import_id, "file": name, "version_id": ids.get(it) or stored_versions.stored(it).id}
            for name, it in links
        ]
        connection.execute(insert(ImportVersionRow), values)
    for some in batches(rows[version.key][0] for version in ledger.copies):
        connection.execute(delete(RunRow).where(RunRow.id.in_(some)))
    _hand_down_marks(session, {run: run_id(heir) for run, heir in ledger.heirs.items()})
    # Most runs are new, and their rows already hold all that there is to say.
    alone = {run_id(v) for v in fresh if v.run == v.key and standing(ledger.runs[v.run]) == [v]}
    stored_variants.show_runs(session, alone)
    settling.settle(session, sorted({run_id(version) for _, version in held} - alone))


def switch(session: Session, row: ImportRow, stage: Stage) -> None:
    """Undo or redo an import, and make its runs and matches follow."""
    row.stage, row.revision = stage, row.revision + 1
    row.undone_at = now() if stage == "undone" else None
    session.flush()
    own = select(RunVersionRow.run_id).join(ImportVersionRow).where(ImportVersionRow.import_id == row.id)
    settling.settle(session, sorted(set(session.scalars(own))))
    stored_matches.show_import(session, row.id, shown=stage == "done")


def _row(version: RunVersion, run_id: int, rows: Mapping[Hashable, tuple[int, int]]) -> dict[str, object]:
    if isinstance(version.key, StoredVersionKey):
        holder_id, variant_id = version.key.holder_id, version.place[0]
    else:
        holder_id, variant_id = rows[version.key]
    return {
        "run_id": run_id,
        "holder_id": holder_id,
        "variant_id": variant_id,
        "name": version.name,
        "seed": version.seed,
        "reach": version.reach,
        "generation": version.generation,
        "withdraws": version.withdraws,
        "applied": holder_id == run_id and not version.withdraws,
    }


def _hand_down_marks(session: Session, heirs: Mapping[Hashable, int]) -> None:
    for ids in batches(heirs):
        marked = session.scalars(select(RunRow.id).where(RunRow.id.in_(ids), stored_variants.IS_LEFT_OUT))
        chosen = RunRow.id.in_([heirs[id_] for id_ in marked])
        session.connection().execute(update(RunRow).where(chosen).values(left_out=True))


def _earlier_files(
    session: Session, ledger: Ledger, sources: Collection[RunFile], again: set[tuple[int, str]]
) -> dict[tuple[int, str], RunFile]:
    """Tell the ledger of the files that may have these runs, and all of those that are read `again`.

    A file that was imported many times counts as of its last import.
    """
    link, connection = ImportVersionRow, session.connection()
    listed: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
    run_ids = _namesakes(session, sources) | _recent(session, sources)
    own = select(RunVersionRow.id, RunVersionRow.run_id).join(link)
    for key in again:
        for id_, run_id in connection.execute(own.where(link.import_id == key[0], link.file == key[1])):
            listed[key].add(id_)
            run_ids.add(run_id)
    ledger.runs.update(stored_versions.of_runs(session, run_ids).items())
    versions = {
        stored_versions.stored(v).id: v for own in ledger.runs.values() for v in own if not v.withdraws
    }
    latest = (
        select(func.max(link.import_id), link.file, link.version_id)
        .join(ImportRow)
        .group_by(link.version_id, link.file, ImportRow.stage)
    )
    for ids in batches(versions):
        for import_id, name, id_ in connection.execute(latest.where(link.version_id.in_(ids))):
            listed[import_id, name].add(id_)
    found = {}
    imports = _imports(session, {import_id for import_id, _ in listed})
    # Once a folder has told a file from its namesakes, it goes on doing so.
    depth_of: defaultdict[str, int] = defaultdict(lambda: 1)
    for _, own_depths in imports.values():
        depth_of |= {name: max(depth, depth_of[name]) for name, depth in own_depths.items()}
    for import_id, name in sorted(listed, key=lambda key: (max(listed[key]), key)):
        done = imports[import_id][0]
        held = [versions[id_] for id_ in sorted(listed[import_id, name]) if id_ in versions]
        found[import_id, name] = RunFile(name, import_id, held, depth_of[name], active=done)
        ledger.know(found[import_id, name])
    return found


def _namesakes(session: Session, sources: Iterable[RunFile]) -> set[int]:
    """The stored runs in the same places as the new ones and, where those are named, of the same name or seed."""
    row, found = RunVersionRow, set[int]()
    new = [(source.named, v) for source in sources for v in source.versions if isinstance(v.place[0], int)]
    for variant_id, own in grouped(new, lambda pair: pair[1].place[0]).items():
        query = select(row.run_id, RunRow.scenario, RunRow.task).join(RunRow, RunRow.id == row.run_id)
        query = query.where(row.variant_id == variant_id)
        places = {version.place[1:] for _, version in own}
        for column, values in zip(
            (RunRow.scenario, RunRow.task), map(set, zip(*places, strict=True)), strict=True
        ):
            if None not in values and len(values) <= _MOST_FILTERED:
                query = query.where(column.in_(values))
        queries = [query]
        if all(named for named, _ in own):
            names, seeds = {v.name for _, v in own}, {v.seed for _, v in own} - {None}
            queries = [query.where(row.name.in_(some)) for some in batches(names)]
            queries += [query.where(row.seed.in_(some)) for some in batches(seeds)]
        for each in queries:
            found.update(id_ for id_, *place in session.connection().execute(each) if tuple(place) in places)
    return found


def _recent(session: Session, sources: Collection[RunFile]) -> set[int]:
    """The latest runs of these files' variants, which the files may have under other labels."""
    row, found = RunVersionRow, set[int]()
    for variant_id, size in Counter(v.place[0] for source in sources for v in source.versions).items():
        if isinstance(variant_id, int):
            latest = select(row.run_id).where(row.variant_id == variant_id).order_by(row.id.desc())
            found.update(session.scalars(latest.limit(max(_FEWEST_RECENT, 4 * size))))
    return found


def _before_variants_split(
    session: Session, project_id: int, sources: Collection[RunFile]
) -> set[tuple[int, str]]:
    """For files whose variants are named after settings, the latest file and namesakes, where fewer may have varied.

    A file is left out unless it has one of these variants, or one that they may have been a part of.
    """
    names = {source.parts[-1] for source in sources if any("=" in v.variant for v in source.versions)}
    latest = (
        select(ImportFileRow.import_id, ImportFileRow.name)
        .join(ImportRow)
        .where(ImportRow.project_id == project_id, ImportRow.stage == "done")
        .order_by(ImportRow.id.desc())
        .limit(_FEWEST_RECENT)
    )
    files = session.execute(latest).all() if names else []
    found = {PurePosixPath(name).name: (id_, name) for id_, name in reversed(files)}
    chosen = {found[name] for name in names & found.keys()} | {(id_, name) for id_, name in files[:1]}
    variants = {(v.place[0], v.variant) for source in sources for v in source.versions} if chosen else set()
    ids = {id_ for id_, _ in variants if isinstance(id_, int)}
    own = select(VariantRow.id).where(VariantRow.project_id == project_id)
    for some in batches(unsplit_names((name for _, name in variants), names)):
        ids.update(session.scalars(own.where(VariantRow.name.in_(some))))
    link = ImportVersionRow
    holding = select(link.import_id, link.file).join(RunVersionRow).distinct()
    return chosen & {
        (id_, name)
        for some in batches(ids)
        for id_, name in session.execute(holding.where(RunVersionRow.variant_id.in_(some)))
    }


def _imports(session: Session, import_ids: Iterable[int]) -> dict[int, tuple[bool, Mapping[str, int]]]:
    """Whether each is done, and the depths of its files."""
    query = select(ImportRow.id, ImportRow.stage, ImportFileRow.name).join(ImportFileRow)
    names: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    for ids in batches(import_ids):
        for id_, stage, name in session.connection().execute(query.where(ImportRow.id.in_(ids))):
            names[id_, stage].append(name)
    return {id_: (stage == "done", depths(own)) for (id_, stage), own in names.items()}
