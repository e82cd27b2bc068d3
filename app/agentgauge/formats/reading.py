"""The table of formats, and the one way from paths to runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from agentgauge.errors import BadInput
from agentgauge.formats import journals, table
from agentgauge.formats.base import Format, InputFile, ReadOptions, find_column
from agentgauge.formats.paths import input_files, list_files
from agentgauge.formats.rows import table_of
from agentgauge.formats.text import encoding_of, first_bytes, head
from agentgauge.records.limits import Limits
from agentgauge.records.runs import Run
from agentgauge.wording import count, listing, nearest, quoted

# The first to recognise a file reads it. Journals come before the plain table, which takes any header.
FORMATS: tuple[Format, ...] = (*journals.FORMATS, table.FORMAT)

_PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"7z\xbc\xaf", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


class Reading:
    """Iterate over it, once, for the runs. `warnings` is complete after that."""

    def __init__(self, formats: dict[InputFile, Format], skipped: Sequence[InputFile]) -> None:
        self.formats = formats
        self.skipped = skipped
        self._sizes = {file: file.path.stat().st_size for file in formats}
        self._total = sum(self._sizes.values())
        self._done = 0
        self._current: InputFile | None = None

    def __iter__(self) -> Iterator[Run]:
        for file, found in self.formats.items():
            self._current = file
            empty = True
            with _readable(file):
                for run in found.read(file):
                    empty = False
                    yield _placed(run, file)
            if empty:
                raise file.refusal(f"this reads as {found.title}, but holds no measurements or events.")
            self._current = None
            self._done += self._sizes[file]
            file.memo.clear()

    @property
    def warnings(self) -> list[str]:
        warnings = [warning for file in self.formats for warning in file.warnings]
        if self.skipped:
            names = listing((file.name for file in self.skipped), most=5)
            warnings.append(f"Skipped {count(len(self.skipped), 'file')} in no known format: {names}.")
        return warnings

    @property
    def progress(self) -> float:
        """The share of the bytes behind the runs yielded so far."""
        return (self._done + (self._current.bytes_read if self._current else 0)) / max(self._total, 1)


def read_files(
    paths: Sequence[Path],
    options: ReadOptions | None = None,
    limits: Limits | None = None,
    *,
    root: Path | None = None,
) -> Reading:
    """Find each file's format. In a folder, a file in no known format is skipped with a warning.

    Given a `root`, files are named relative to it.
    """
    options = options or ReadOptions()
    named = list_files(paths)
    files = input_files(list(named), options, limits or Limits(), root)
    found = {file: _format_of(file) for file in files}
    formats = {file: known for file, known in found.items() if known}
    skipped = [file for file in files if file not in formats]
    for file in skipped:
        if named[file.path] or len(files) == 1:
            raise file.refusal(_why_unknown(file))
    if not formats:
        names = listing((file.name for file in skipped), most=5)
        raise BadInput(f"None of these files is in a known format: {names}. For text logs, give a --pattern.")
    _check_roles(formats, options)
    return Reading(formats, skipped)


def _format_of(file: InputFile) -> Format | None:
    if (asked := file.options.format) is not None:
        known = {found.name: found for found in FORMATS}
        if asked not in known:
            choices = listing(known, most=len(known), last="or")
            raise BadInput(f"{quoted(asked)} is not a format. Choose {choices}.", field="format")
    with _readable(file):
        if _is_empty(file):
            return None
        return next(
            (found for found in FORMATS if asked in (None, found.name) and found.recognises(file)), None
        )


@contextmanager
def _readable(file: InputFile) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise file.refusal(f"the file cannot be read ({error.strerror}).") from None


def _is_empty(file: InputFile) -> bool:
    return encoding_of(file) is not None and not head(file).strip() and file.path.stat().st_size < 1000


def _why_unknown(file: InputFile) -> str:
    if _is_empty(file):
        return "the file is empty."
    if file.options.format:
        return f"this is not in the format {quoted(file.options.format)}. Leave out --format."
    if first_bytes(file).startswith(_OLD_EXCEL):
        return "this is an old or locked Excel file. Save it as .xlsx or .csv, without a password."
    if first_bytes(file).startswith(_PACKED):
        return "this is an archive. Unpack it, and give the files or their folder."
    if encoding_of(file) is None:
        return "this is not text, an xlsx workbook or a TensorBoard event file. Save it as CSV."
    return (
        "this is in no known format. A table needs a row of column names above its rows. "
        'A text log needs a --pattern, such as "[{time}] {agent}: {text}".'
    )


def _check_roles(formats: dict[InputFile, Format], options: ReadOptions) -> None:
    """A role may be meant for only some of the files, but one that fits none is a mistake."""
    if not options.roles:
        return
    columns = list(dict.fromkeys(name for file, found in formats.items() for name in _columns(file, found)))
    for name, role in options.roles.items():
        if role not in ("ignore", "metric") and find_column(columns, name) is None:
            where = f"{next(iter(formats)).name} has no" if len(formats) == 1 else "No file has a"
            known = f" The columns are {listing(map(quoted, filter(None, columns)))}." if any(columns) else ""
            raise BadInput(f"{where} column {quoted(name)}.{nearest(name, columns) or known}", field="roles")


def _columns(file: InputFile, found: Format) -> Sequence[str]:
    if found.columns:
        return found.columns(file)
    return as_table.header if (as_table := table_of(file)) else ()


def _placed(run: Run, file: InputFile) -> Run:
    """The run with its origin, and in the variant that the options give every run of its file."""
    options = file.options
    if options.variant_from == "folder" and not (file.folder or options.variant):
        raise file.refusal("it came without a folder to name its variant after. Add the whole folder.")
    variant = options.variant or {"folder": file.folder, "file": file.label, None: ""}[options.variant_from]
    if not variant or variant == run.variant:
        return run if run.origin else replace(run, origin=file.name)
    # Runs that only their variants told apart must not become one.
    name = run.name if run.variant in (file.label, file.folder, run.name) else f"{run.variant}: {run.name}"
    return replace(run, variant=variant, name=name, origin=run.origin or file.name)
