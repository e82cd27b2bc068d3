"""One pass over an import's files: to preview them or, once it is confirmed, to store them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from msgspec.structs import replace
from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from agentgauge.errors import BadInput, Refusal
from agentgauge.formats.base import InputFile
from agentgauge.formats.mapping import from_mapping
from agentgauge.formats.reading import Reading, read_files
from agentgauge.formats.text import head
from agentgauge.records.runs import Run
from agentgauge.services import activity
from agentgauge.services.access import Caller, row_for
from agentgauge.services.authoring import fitting
from agentgauge.services.imports import uploads
from agentgauge.services.imports.repeats import Held
from agentgauge.services.imports.summary import Summary, Tally, Totals, to_stored
from agentgauge.services.imports.uploads import Source
from agentgauge.services.imports.writing import Superseded, Writer, set_in_view
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.store.tables.imports import ImportFileRow, ImportRow
from agentgauge.wording import quoted

# Is told the share that is done, and answers whether to go on.
Progress = Callable[[float], bool]


class _Stopped(Exception):
    pass


class _Overtaken(Exception):
    """Another import added one of the same files while this one was being written."""


def run_pass(
    db: Database,
    caller: Caller,
    settings: Settings,
    *,
    import_id: int,
    progress: Progress = lambda _: True,
    local: Reading | None = None,
) -> bool:
    """Returns whether it got to the end. A refusal is recorded on the import, and raised.

    `local` has files that were not uploaded, but are read where they lie.
    """
    with db.write() as session:
        row = row_for(session, caller, ImportRow, import_id, "write", "import")
        if row.stage != "draft":
            return True
        row.revision += 1
        files = files_of(session, import_id)
    while True:
        # A writer remembers the rows that it wrote, and an overtaken pass has deleted those.
        writer = Writer(db, caller, import_id, row.revision)
        with db.read() as session:
            one = _Pass(settings, row, files, Held(session, row.project_id), writer, progress)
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


def files_of(session: Session, import_id: int) -> Sequence[ImportFileRow]:
    own = select(ImportFileRow).where(ImportFileRow.import_id == import_id)
    return session.scalars(own.order_by(ImportFileRow.position)).all()


def _uploaded(settings: Settings, row: ImportRow, files: Sequence[ImportFileRow]) -> Reading:
    sources = [
        Source(f.name, uploads.path_of(settings, row.folder or "", f.position), f.digest) for f in files
    ]
    if not row.folder or not all(source.path.is_file() for source in sources):
        raise BadInput("The files of this import are no longer on the server. Add them again.")
    names = {source.path: source.name for source in sources}
    return read_files(list(names), from_mapping(row.mapping), settings.limits, names=names)


@dataclass
class _Pass:
    settings: Settings
    row: ImportRow
    files: Sequence[ImportFileRow]
    held: Held
    writer: Writer
    progress: Progress
    tally: Tally = field(default_factory=Tally)
    # The variant of each added file's first run, by the file's name.
    added: dict[str, str] = field(default_factory=dict)

    def run(self, open_files: Callable[[], Reading]) -> None:
        try:
            self.writer.clear()
            reading = open_files()
            for file, run in self._runs(reading):
                self.tally.add(file, run)
                if self.row.confirmed:
                    self.writer.add(run, collector=file.name)
            summary = self.tally.summary(reading.formats, reading.warnings)
            if self.row.confirmed:
                self._publish(summary)
            else:
                with self.writer.turn() as (_, row):
                    row.summary, row.error = to_stored(summary), None
        except Superseded:
            raise
        except BaseException as error:
            self.writer.clear()
            if isinstance(error, Refusal):
                self._record(error)
            raise

    def _runs(self, reading: Reading) -> Iterator[tuple[InputFile, Run]]:
        digests = {file.name: file.digest for file in self.files}
        sizes = {file: file.path.stat().st_size for file in reading.formats}
        done, total = 0, max(sum(sizes.values()), 1)
        for file, size in sizes.items():
            for run in self._new_runs(reading, file, digests[file.name]):
                if not self.progress((done + file.bytes_read) / total):
                    raise _Stopped
                yield file, run
            done += size

    def _new_runs(self, reading: Reading, file: InputFile, digest: str) -> Iterator[Run]:
        """A file's runs, unless the project already holds it."""
        listed = self.tally.begin(file, reading.formats[file])
        runs = reading.runs_of(file)
        if (earlier := self.held.before_reading(file, digest)) is None:
            if (first := next(runs, None)) is None:
                return
            if (earlier := self.held.in_variant(digest, file.options.sheet, first.variant)) is None:
                self.held.warn_of_likeness(file, digest, first.variant)
                listed.variant = self.added[file.name] = first.variant
                yield from chain([first], runs)
                return
        listed.added_by, listed.variant = earlier.import_id, earlier.variant
        file.warnings.clear()

    def _publish(self, summary: Summary) -> None:
        self.writer.finish(self.row.project_id)
        added = [file for file in self.files if file.name in self.added]
        with self.writer.turn() as (session, row):
            held, sheet = Held(session, row.project_id), row.mapping.get("sheet")
            if any(held.in_variant(file.digest, sheet, self.added[file.name]) for file in added):
                raise _Overtaken
            if added:
                own = (ImportFileRow.import_id == row.id, ImportFileRow.position == bindparam("at"))
                values = [{"at": file.position, "variant": self.added[file.name]} for file in added]
                session.connection().execute(update(ImportFileRow).where(*own), values)
                activity.note(session, self.writer.caller, row.project_id, f"imported {quoted(row.name)}")
            set_in_view(session, row.id, True)
            row.stage, row.folder, row.error = "done", None, None
            row.summary = to_stored(replace(summary, columns=[], journal=None))

    def _record(self, refusal: Refusal) -> None:
        """Keep the columns that were found, so that their roles can be mended."""
        found = self.tally.summary(self.tally.files, [])
        kept = Summary(
            Totals(), found.files, [], [], [], found.columns, first_lines=self._first_lines(refusal)
        )
        with self.writer.turn() as (_, row):
            row.error, row.confirmed, row.summary = refusal.message, False, to_stored(kept)

    def _first_lines(self, refusal: Refusal) -> list[str]:
        """The start of the upload at fault, to write a pattern by or to see what is wrong with it."""
        if self.row.folder is None:
            return []
        faulty = next((file for file in self.files if refusal.message.startswith(file.name)), self.files[0])
        path = uploads.path_of(self.settings, self.row.folder, faulty.position)
        try:
            start = head(InputFile(path, faulty.name, faulty.name, options=from_mapping(self.row.mapping)))
        except (BadInput, OSError):
            return []
        return [line[:300] for line in start.strip("\n").splitlines()[:12]]
