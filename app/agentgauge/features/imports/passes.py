"""One pass over an import's files: to preview them or, once it is confirmed, to store them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import cast

from msgspec.structs import replace
from sqlalchemy import bindparam, select, update

from agentgauge.access import activity
from agentgauge.access.roles import Caller, row_for
from agentgauge.errors import BadInput, Diagnostic, Place, Refusal, naming_options
from agentgauge.features.imports import recognising, roles, uploads
from agentgauge.features.imports.matches import IncomingMatches
from agentgauge.features.imports.repeats import (
    AddedFile,
    AddedFiles,
    reruns_of,
    runs_standing,
    shorter_states,
)
from agentgauge.features.imports.summary import ImportCounter, ImportSummary, Totals, to_stored
from agentgauge.features.imports.uploads import ReceivedFile
from agentgauge.features.imports.writing import ImportWriter, Superseded
from agentgauge.features.runs import variants
from agentgauge.features.trees import fitting
from agentgauge.formats.base import InputFile, ReadOptions
from agentgauge.formats.mapping import from_mapping
from agentgauge.formats.reading import Reading, assigned_variant, read_files
from agentgauge.formats.text import head
from agentgauge.identity.incoming import Incoming, incoming
from agentgauge.identity.ledger import Ledger
from agentgauge.records.grouping import grouped
from agentgauge.records.runs import Identity, Run
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.store.tables.imports import ImportFileRow, ImportRow
from agentgauge.store.tables.projects import RunRow
from agentgauge.wording import listing, quoted

# Is told the share that is done, and answers whether to go on.
Progress = Callable[[float], bool]


class _Stopped(Exception):
    pass


class _Overtaken(Exception):
    """A file that was passed over is no longer held, because of another import or an Undo meanwhile."""


def run_pass(
    db: Database,
    caller: Caller,
    settings: Settings,
    *,
    import_id: int,
    progress: Progress = lambda _: True,
    local: Reading | None = None,
) -> bool:
    """Preview or store an import, and return whether it got to the end.

    A refusal is recorded on the import, and raised. `local` has files that were not uploaded, but are read where
    they lie.
    """
    with db.write() as session:
        row = row_for(session, caller, ImportRow, import_id, "write", "import")
        if row.stage != "draft":
            return True
        row.revision += 1
        own = select(ImportFileRow).where(ImportFileRow.import_id == import_id)
        files = session.scalars(own.order_by(ImportFileRow.position)).all()
    while True:
        # A writer remembers the rows that it wrote, and an overtaken pass has deleted those.
        writer = ImportWriter(db, caller, import_id, row.revision)
        one = _Pass(db, settings, row, files, from_mapping(row.mapping), writer, progress)
        try:
            one.run(lambda: local or _uploaded(settings, row, files))
        except _Overtaken:
            continue
        except (Superseded, _Stopped):
            return False
        if row.confirmed:
            uploads.remove(settings, row.folder)
            fitting.refit(db, caller, project_id=row.project_id, only_pending=True)
        return True


def _uploaded(settings: Settings, row: ImportRow, files: Sequence[ImportFileRow]) -> Reading:
    sources = [
        ReceivedFile(f.name, uploads.path_of(settings, row.folder or "", f.position), f.digest) for f in files
    ]
    if not row.folder:
        raise BadInput(
            "The command that was importing these files was stopped, so nothing is stored. Run it again."
        )
    if not all(source.path.is_file() for source in sources):
        raise BadInput("The files of this import are no longer on the server. Add them again.")
    names = {source.path: source.name for source in sources}
    return read_files(list(names), from_mapping(row.mapping), settings.limits, names=names)


@dataclass
class _Pass:
    db: Database
    settings: Settings
    row: ImportRow
    files: Sequence[ImportFileRow]
    options: ReadOptions
    writer: ImportWriter
    progress: Progress
    tally: ImportCounter = field(default_factory=ImportCounter)
    matches: IncomingMatches = field(default_factory=IncomingMatches)
    # By a file's name: the variants of its runs, in order; or, if it is passed over, its earlier import and runs.
    brought: dict[str, dict[str, None]] = field(default_factory=dict)
    passed_over: dict[str, tuple[AddedFile, set[int]]] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)

    def run(self, open_files: Callable[[], Reading]) -> None:
        try:
            self.writer.clear()
            reading = open_files()
            reading.editions.stored = self._first_parameters
            remembered = self.options.roles or self.row.headers is not None
            headers = roles.headers_of(reading) if remembered and self.row.confirmed else None
            with incoming([file.name for file in self.files]) as new:
                for file, run in self._runs(reading):
                    # All three keep a run by its identity, and so share one copy of that.
                    identity = new.add(run, file.name, named="run" in file.roles.values())
                    self.tally.add(file, identity, run)
                    if self.row.confirmed:
                        self.writer.add(identity, run, collector=file.name)
                if self.row.confirmed:
                    self.writer.finish(self.row.project_id)
                while not self._conclude(reading, new, headers):
                    if any(runs_standing(self.db, added) is None for added, _ in self.passed_over.values()):
                        raise _Overtaken
        except Superseded:
            raise
        except BaseException as error:
            self.writer.clear()
            if isinstance(error, Refusal):
                self._record(error)
            raise

    def _runs(self, reading: Reading) -> Iterator[tuple[InputFile, Run]]:
        self._pass_over(reading)
        sizes = {file: file.path.stat().st_size for file in reading.formats}
        done, total = 0, max(sum(sizes.values()), 1)
        for file, size in sizes.items():
            listed = self.tally.begin(file, reading.formats[file])
            if file.name in self.passed_over:
                added, _ = self.passed_over[file.name]
                listed.added_by, listed.variant = added.import_id, added.variant
                file.warnings.clear()
            report = partial(self._report, file, done, total)
            self.matches.add(file.name, reading.matches_of(file), report)
            for run in reading.runs_of(file) if listed.added_by is None else ():
                report()
                listed.variant = listed.variant or run.variant
                self.brought.setdefault(file.name, {})[run.variant] = None
                yield file, run
            if (
                (bundle := reading.bundles.get(file))
                and file is bundle.files[0]
                and file.name in self.brought
            ):
                self.brought |= {part.name: self.brought[file.name] for part in bundle.files}
            done += size

    def _report(self, file: InputFile, done: int, total: int) -> None:
        if not self.progress((done + file.bytes_read) / total):
            raise _Stopped

    def _first_parameters(self, variant: str) -> Mapping[str, str]:
        with self.db.read() as session:
            owner = variants.receiving(session, self.row.project_id, variant)
            own = select(RunRow.parameters).where(RunRow.variant_id == (owner and owner.id), ~RunRow.hidden)
            return session.scalar(own.order_by(RunRow.id).limit(1)) or {}

    def _pass_over(self, reading: Reading) -> None:
        """Find the files that need no reading, since the project holds them as they are."""
        digests = {file.name: file.digest for file in self.files}
        with self.db.read() as session:
            held = AddedFiles(session, self.row.project_id, digests.values(), self.options)
        found = {}
        for file in reading.formats if self.options.overlap is None else ():
            added = next((it for it in held.twins(digests.get(file.name)) if it.name == file.name), None)
            if added and (runs := runs_standing(self.db, added)) is not None:
                found[file.name] = (added, runs)
        for files in _read_together(reading):
            if all(file.name in found for file in files):
                self.passed_over |= {file.name: found[file.name] for file in files}

    def _conclude(self, reading: Reading, new: Incoming, headers: list[list[str]] | None) -> bool:
        """Judge the runs, and then store the outcome. False if the project's imports changed in between."""
        project_id, digests = self.row.project_id, {file.name: file.digest for file in self.files}
        with self.db.read() as session:
            stamp = recognising.stamp(session, project_id)
            names = {name for own in self.brought.values() for name in own}
            owners = {name: it for name in names if (it := variants.receiving(session, project_id, name))}
            self.renamed = {name: owner.name for name, owner in owners.items() if owner.name != name}
            new.reset({name: owner.id for name, owner in owners.items()})
            held = AddedFiles(session, project_id, digests.values(), self.options)
            reruns = reruns_of(session, held, digests) if self.options.overlap == "keep_both" else []
            paths = {file.name: file.path for file in reading.formats if file.name in new.sources}
            shorter = shorter_states(session, project_id, paths, self.options)
            readings = {
                name: held.readings(name, digests.get(name), self.brought[name], shorter[name])
                for name in new.sources
            }
            ledger, notes = recognising.recognise(session, project_id, new, readings, self.options.overlap)
            self.matches.judge(session, project_id, digests, keep_both=self.options.overlap == "keep_both")
        if not self.row.confirmed:
            with self.writer.turn() as (_, row):
                row.summary, row.error = to_stored(self._summary(reading, new, ledger, notes, held)), None
            return True
        with self.writer.turn(recognising.turn(project_id)) as (session, row):
            if recognising.stamp(session, project_id) != stamp:
                return False
            for import_id in reruns:
                recognising.switch(session, session.get_one(ImportRow, import_id), "undone")
                cause = "an import of this had replaced earlier runs, and is now undone."
                notes[next(iter(notes))].append(Diagnostic("undone", cause))
            summary = self._summary(reading, new, ledger, notes, held)
            row.stage, row.folder, row.error, row.headers = "done", None, None, headers
            row.summary = to_stored(replace(summary, columns=[], journal=None))
            session.flush()
            recognising.record(session, row.id, new, ledger, self.writer.rows)
            has_matches = self.matches.store(session, project_id, row.id)
            if values := [
                {"at": file.position, "variant": next(iter(self.brought[file.name]))}
                for file in self.files
                if file.name in self.brought
            ]:
                own = (ImportFileRow.import_id == row.id, ImportFileRow.position == bindparam("at"))
                session.connection().execute(update(ImportFileRow).where(*own), values)
            if values or has_matches:
                activity.note(session, self.writer.caller, project_id, f"imported {quoted(row.name)}")
        return True

    def _summary(
        self,
        reading: Reading,
        new: Incoming,
        ledger: Ledger,
        notes: Mapping[str, list[Diagnostic]],
        held: AddedFiles,
    ) -> ImportSummary:
        digests = {file.name: file.digest for file in self.files}
        for file, listed in self.tally.files.items():
            for note in (*notes.get(file.name, ()), *self.matches.notes.get(file.name, ())):
                file.warn(note.code, note.cause, hint=note.hint)
            if (source := new.sources.get(file.name)) and (like := held.like(digests.get(file.name))):
                if all(version in ledger.copies for version in source.versions):
                    listed.added_by = like[-1].import_id
                elif not (notes[file.name] or assigned_variant(file)) and listed.variant != like[-1].variant:
                    cause = f"this has the same content as {quoted(like[-1].name)}, which was added before."
                    file.warn("copies", cause)
        for identity in _repeated(new):
            self.tally.drop(identity)
        counts = ledger.counts()
        counts.known += len(
            {run for _, runs in self.passed_over.values() for run in runs if run not in ledger.runs}
        )
        summary = self.tally.summary(reading.formats, [*self._remarks(), *reading.diagnostics])
        moved = {given: self.renamed.get(name, name) for given, name in reading.editions.moved.items()}
        return replace(summary, counts=counts, renamed=self.renamed | moved, matches=self.matches.summary)

    def _remarks(self) -> Iterator[Diagnostic]:
        if self.row.recalled:
            given = listing(f"{quoted(name)} as {role}" for name, role in self.options.roles.items())
            yield Diagnostic("recalled", f"This project remembers roles for these columns. It reads {given}.")
        if self.renamed:
            moves = listing(f"{quoted(old)} go to {quoted(now)}" for old, now in self.renamed.items())
            cause = f"A renamed variant keeps its runs, so those of {moves}."
            yield Diagnostic(
                "renamed_variant", cause, hint=naming_options("To start another, use", "--variant")
            )

    def _record(self, refusal: Refusal) -> None:
        """Store a refusal on the draft. Keep the columns that were found, so that their roles can be mended."""
        found = self.tally.summary(self.tally.files, [])
        kept = ImportSummary(Totals(), found.files, [], [], [], found.columns, refusal=refusal.diagnostic)
        kept.first_lines, kept.refused_field = self._first_lines(refusal.diagnostic.place), refusal.field
        with self.writer.turn() as (_, row):
            row.error, row.confirmed, row.summary = refusal.message, False, to_stored(kept)

    def _first_lines(self, place: Place | None) -> list[str]:
        """The start of the upload at fault, to write a pattern by or to see what is wrong with it."""
        faulty = next((file for file in self.files if place is None or file.name == place.file), None)
        if self.row.folder is None or faulty is None:
            return []
        path = uploads.path_of(self.settings, self.row.folder, faulty.position)
        try:
            start = head(InputFile(path, faulty.name, faulty.name, options=from_mapping(self.row.mapping)))
        except (BadInput, OSError):
            return []
        return [line[:300] for line in start.strip("\n").splitlines()[:12]]


def _read_together(reading: Reading) -> Iterator[Sequence[InputFile]]:
    """Group the files that are read as one: each bundle, and a folder's other files unless all are tables."""
    yield from (bundle.files for file, bundle in reading.bundles.items() if file is bundle.files[0])
    loose = (file for file in reading.formats if file not in reading.bundles)
    for files in grouped(loose, lambda file: PurePosixPath(file.name).parent).values():
        apart = all(reading.formats[file].name == "table" for file in files)
        yield from ([file] for file in files) if apart else [files]


def _repeated(new: Incoming) -> Iterator[Identity]:
    """Where several files of the import tell of one run, the identities of all but the fullest."""
    joined = {version.run for version in new.versions.values() if version.run != version.key}
    linked = (version for version in new.versions.values() if version.run in joined)
    for versions in grouped(linked, lambda version: version.run).values():
        if len(versions) > 1:
            fullest = max(versions, key=lambda version: (version.generation, sum(version.sizes.values())))
            yield from (cast(Identity, version.key) for version in versions if version is not fullest)
