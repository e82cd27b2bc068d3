"""Telling whether a project has had the very same file before, and whether it was read in the same way."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from sqlalchemy import exists, select
from sqlalchemy.orm import Session, aliased

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.mapping import from_mapping
from agentgauge.records.limits import MEGABYTE
from agentgauge.store.database import Database, batches
from agentgauge.store.tables.imports import ImportFileRow, ImportRow, ImportVersionRow, RunVersionRow
from agentgauge.store.tables.projects import RunRow
from agentgauge.wording import quoted

_LINES_HASHED = 200_000


@dataclass(frozen=True, slots=True)
class AddedFile:
    """A file as an import added it. `variant` is that of its first run."""

    import_id: int
    name: str
    variant: str
    options: ReadOptions
    done: bool


class AddedFiles:
    """The files with these digests that a project's imports have added, newest first."""

    def __init__(
        self, session: Session, project_id: int, digests: Iterable[str], options: ReadOptions
    ) -> None:
        file = ImportFileRow
        query = (
            select(file.digest, ImportRow.id, file.name, file.variant, ImportRow.mapping, ImportRow.stage)
            .join_from(file, ImportRow)
            .where(ImportRow.project_id == project_id, file.variant.is_not(None))
            .order_by(ImportRow.id.desc())
        )
        self._options = replace(options, overlap=None)
        self._by_digest: defaultdict[str | None, list[AddedFile]] = defaultdict(list)
        for some in batches(set(digests)):
            for digest, id_, name, variant, mapping, stage in session.execute(
                query.where(file.digest.in_(some))
            ):
                earlier = replace(from_mapping(mapping), overlap=None)
                if earlier.sheet == options.sheet:
                    self._by_digest[digest].append(
                        AddedFile(id_, name, variant or "", earlier, stage == "done")
                    )

    def like(self, digest: str | None) -> list[AddedFile]:
        """The files with these bytes that are not undone."""
        return [added for added in self._by_digest[digest] if added.done]

    def twins(self, digest: str | None) -> list[AddedFile]:
        """The files with these bytes that are not undone, and were read in the same way."""
        return [added for added in self.like(digest) if added.options == self._options]

    def readings(
        self, name: str, digest: str | None, variants: Collection[str], shorter: Iterable[AddedFile]
    ) -> list[AddedFile]:
        """The earlier readings of this file, which now gives runs of these variants, or of a `shorter` state of it.

        A build that changed nothing may well write the same bytes as the last one, and is still a new variant.
        """
        found = []
        for added in (*self._by_digest[digest], *shorter):
            reread = added.options != self._options
            respelled = f"/{name}".endswith(f"/{added.name}") or added.name.endswith(f"/{name}")
            assigned = added.options.variant or added.options.variant_from
            if added.variant in variants:
                is_same = reread or added.name == name
            else:
                is_same = not assigned and (added.name == name or (reread and respelled))
            found += [added] * is_same
        return found


def reruns_of(session: Session, held: AddedFiles, digests: Mapping[str, str]) -> list[int]:
    """The imports in which these very files replaced other runs. To keep both, those must be undone."""
    earlier = {
        it.import_id for name, digest in digests.items() for it in held.twins(digest) if it.name == name
    }
    replacing = ImportRow.summary["counts"]["replaced"].as_integer() > 0
    found = session.scalars(select(ImportRow).where(ImportRow.id.in_(earlier), replacing)).all()
    for row in found:
        own = select(ImportFileRow.digest).where(
            ImportFileRow.import_id == row.id, ImportFileRow.variant.is_not(None)
        )
        if not set(session.scalars(own)) <= set(digests.values()):
            raise BadInput(
                f"The import {quoted(row.name)} has these files among others, and replaced earlier runs. "
                "To keep both, undo it first, or add all of its files."
            )
    return [row.id for row in found]


def shorter_states(
    session: Session, project_id: int, paths: Mapping[str, Path], options: ReadOptions
) -> defaultdict[str, list[AddedFile]]:
    """By a file's name, its latest imports from before it grew, if those were read in another way.

    Other options, or an earlier release, may have made other runs of the same rows, so only the bytes can tell.
    """
    file = ImportFileRow
    is_recent = ImportRow.summary["counts"]["new"].as_integer().is_not(None)
    query = (
        select(file.name, file.digest, ImportRow.id, file.variant, ImportRow.mapping, is_recent)
        .join_from(file, ImportRow)
        .where(ImportRow.project_id == project_id, ImportRow.stage == "done", file.variant.is_not(None))
        .order_by(ImportRow.id.desc())
    )
    earlier: defaultdict[str, dict[str, AddedFile]] = defaultdict(dict)
    for names in batches(paths):
        unsettled = set(names)
        with session.connection().execute(query.where(file.name.in_(names))) as rows:
            for name, digest, id_, variant, mapping, recent in rows:
                if not unsettled:
                    break  # A nightly file may have had the same name for years.
                if name in unsettled:
                    then = replace(from_mapping(mapping), overlap=None)
                    if recent and then == replace(options, overlap=None):
                        unsettled.remove(name)
                    elif then.sheet == options.sheet and then.variant in (None, options.variant):
                        earlier[name][digest] = AddedFile(id_, name, variant or "", then, done=True)
    found: defaultdict[str, list[AddedFile]] = defaultdict(list)
    for name, states in earlier.items():
        found[name] = [states[digest] for digest in _digests_of_starts(paths[name]) if digest in states]
    return found


def _digests_of_starts(path: Path) -> Iterator[str]:
    """Yield the file's digest up to each of its first lines, but not that of all of it."""
    start = hashlib.sha256()
    with path.open("rb") as stream:
        for line in islice(iter(partial(stream.readline, MEGABYTE), b""), _LINES_HASHED):
            yield start.hexdigest()
            start.update(line)


def runs_standing(db: Database, added: AddedFile) -> set[int] | None:
    """The runs that a file gave, unless any of them may have been replaced since."""
    version, newer = RunVersionRow, aliased(RunVersionRow)
    rerun = exists().where(
        newer.run_id == version.run_id, newer.applied, newer.generation > version.generation
    )
    query = (
        select(version.run_id, version.applied & ~RunRow.hidden & ~rerun)
        .join_from(ImportVersionRow, version)
        .join(RunRow, RunRow.id == version.run_id)
        .where(ImportVersionRow.import_id == added.import_id, ImportVersionRow.file == added.name)
        .where(~version.withdraws)
    )
    with db.read() as session:
        runs = session.connection().execute(query).all()
    return {id_ for id_, _ in runs} if all(stands for _, stands in runs) else None
