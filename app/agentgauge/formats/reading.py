"""The table of formats, and the one way from paths to runs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from agentgauge.errors import BadInput, Diagnostic, Hint, Option, Place, naming_options
from agentgauge.formats import journals
from agentgauge.formats.base import (
    Bundle,
    Format,
    InputFile,
    NothingToRead,
    ReadOptions,
    find_column,
    no_runs,
)
from agentgauge.formats.editions import Editions
from agentgauge.formats.folders import SeedFiles, bundles_of, is_settings
from agentgauge.formats.joining import Joiner, introduce
from agentgauge.formats.journals import json_events, table_events
from agentgauge.formats.matches import pgn
from agentgauge.formats.matches import tables as match_tables
from agentgauge.formats.measurements import (
    marl_eval,
    mesa,
    monitor,
    netlogo,
    rllib,
    sacred,
    table,
    tensorboard,
    tensorboard_csv,
    wandb_chart,
    wandb_runs,
)
from agentgauge.formats.packed import unpacked
from agentgauge.formats.paths import NamedPath, input_files, joint_name, list_files
from agentgauge.formats.sizes import check_steps
from agentgauge.formats.source import Kind
from agentgauge.formats.tables.rows import table_of
from agentgauge.formats.text import check_head_lines, head
from agentgauge.records.limits import Limits
from agentgauge.records.matches import Match
from agentgauge.records.runs import Run
from agentgauge.scratch import scratch_paths
from agentgauge.wording import count, listing, nearest, quoted

# The first to recognise a file reads it. Journals come before the plain table, which takes any header.
FORMATS: tuple[Format, ...] = (
    tensorboard.FORMAT,
    netlogo.FORMAT,
    marl_eval.FORMAT,
    mesa.FORMAT,
    sacred.FORMAT,
    wandb_chart.FORMAT,
    wandb_runs.FORMAT,
    pgn.FORMAT,
    match_tables.MATCHES,
    match_tables.CROSS_PLAY,
    *journals.FORMATS,
    rllib.FORMAT,
    monitor.FORMAT,
    tensorboard_csv.FORMAT,
    table.FORMAT,
)

_UNREADABLE: dict[Kind, str] = {
    "old workbook": "this is an old or locked Excel file. Save it as .xlsx or .csv, without a password.",
    "archive": "this is an archive. Unpack it and give its folder, or give a .zip file by itself.",
    "binary": "this is not text, an xlsx workbook, Parquet or a TensorBoard event file. Save it as CSV.",
}
_FILES_REMEMBERED = 20


@dataclass
class Reading:
    """The files of one import, with their formats.

    Iterate over it, once, for the runs. Its `diagnostics`, and their sentences in `warnings`, are then complete.
    `optional` are the files found in folders, which are skipped if they turn out to hold nothing. `bundles` has the
    bundle of each file that is in one. All its runs come from its first file. `has_folders` tells whether a folder
    or a zip file was given. Unpacked files last as long as the reading.
    """

    formats: dict[InputFile, Format]
    skipped: list[InputFile]
    optional: set[InputFile]
    bundles: Mapping[InputFile, Bundle] = field(default_factory=dict)
    has_folders: bool = False
    _scratch: Iterator[Path] | None = None
    _unused_options: Sequence[Diagnostic] = ()
    editions: Editions = field(default_factory=Editions)
    _seed_files: SeedFiles = field(default_factory=SeedFiles)
    _joiner: Joiner = field(default_factory=Joiner)
    _sources: dict[tuple[PurePosixPath, str], InputFile] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._may_join = len(self.formats) > 1 and any(it in journals.FORMATS for it in self.formats.values())

    def __iter__(self) -> Iterator[Run]:
        for file in list(self.formats):
            yield from self.runs_of(file)

    def runs_of(self, file: InputFile) -> Iterator[Run]:
        bundle = self.bundles.get(file) or Bundle([file], lambda: self.formats[file].read(file))
        if file is not bundle.files[0] or self.formats[file].read is no_runs:
            return
        try:
            yield from self._runs(file, bundle)
        except NothingToRead:
            if file not in self.optional or len(self.formats) == len(bundle.files):
                raise
            for part in bundle.files:
                del self.formats[part]
            self.skipped += bundle.files
        for part in bundle.files:
            part.memo.clear()

    def matches_of(self, file: InputFile) -> Iterator[Match]:
        """Stream a file's matches, in its order. Most formats have none."""
        found, empty = self.formats.get(file), True
        if found is None or found.matches is None:
            return
        with _readable(file):
            for match in found.matches(file):
                empty = False
                yield match
        if empty and found.read is no_runs and file not in self.optional:
            raise NothingToRead(f"this reads as {found.title}, but holds no games.", place=Place(file.name))

    def columns(self, file: InputFile) -> Sequence[str]:
        return _columns(file, self.formats[file])

    @property
    def warnings(self) -> list[str]:
        return list(map(str, self.diagnostics))

    @property
    def diagnostics(self) -> list[Diagnostic]:
        skipped = (Diagnostic("skipped_files", sentence) for sentence in self.skipped_warnings)
        return [*self._unused_options, *_condensed(self.formats), *self._seed_files.warnings, *skipped]

    @property
    def skipped_warnings(self) -> list[str]:
        names = listing((file.name for file in self.skipped), most=5)
        skipped = count(len(self.skipped), "file")
        return [f"Skipped {skipped} without data in a known format: {names}."] if names else []

    def _runs(self, file: InputFile, bundle: Bundle) -> Iterator[Run]:
        found, empty = self.formats[file], True
        metrics: set[str] = set()
        variants: set[str] = set()
        with _readable(file):
            for run in bundle.read():
                empty = False
                check_steps(file, run)
                metrics.update(series.metric.name for series in run.series)
                part = _placed(run if assigned_variant(file) else self.editions.placed(run, file), file)
                variants.add(part.variant)
                yield self._joiner.joined(part, file) if self._may_join else part
        if empty:
            cause = f"this reads as {found.title}, but holds no measurements or events."
            raise NothingToRead(cause, place=Place(file.name))
        self._warn_of_copies(file, metrics)
        self._seed_files.add(file, variants, metrics)

    def _warn_of_copies(self, file: InputFile, metrics: set[str]) -> None:
        """Warn of a metric that two formats in one folder hold.

        Trainers log one run in several formats side by side, which would count as several runs.
        """
        folder, own = PurePosixPath(file.name).parent, self.formats[file].name
        for metric in sorted(metrics):
            other = self._sources.setdefault((folder, metric), file)
            if file in self.optional and self.formats[other].name != own:
                file.warn(
                    "copies",
                    f"a file beside it, in another format, also holds {quoted(metric)}.",
                    hint=(
                        "If they are one run, read only one: ",
                        Option("--format"),
                        f" {own}, or ",
                        Option("--format"),
                        f" {self.formats[other].name}.",
                    ),
                )
                return


def read_files(
    paths: Sequence[Path],
    options: ReadOptions | None = None,
    limits: Limits | None = None,
    *,
    names: Mapping[Path, str] | None = None,
    otherwise: Format | None = None,
) -> Reading:
    """Find each file's format. In a folder, a file in no known format is skipped with a warning.

    `names` gives uploads the paths that they had on the user's machine. `otherwise` is the format of a table that
    fits no other.
    """
    options = options or ReadOptions()
    limits, scratch = limits or Limits(), scratch_paths()
    given = [NamedPath.uploaded(names[path], path) for path in paths] if names else list_files(paths)
    entries = unpacked(given, scratch, limits)
    files = input_files(entries, options, limits, uploaded=bool(names))
    in_folders = {file for file, entry in zip(files, entries, strict=True) if not entry.named}
    optional = in_folders if len(files) > 1 else set()
    formats: dict[InputFile, Format] = {}
    peers: dict[str, list[InputFile]] = {}
    for file in files:
        if file in optional and is_settings(file):
            continue
        found = _format_of(file)
        if not found and otherwise and file.source.kind in otherwise.kinds and table_of(file):
            found = otherwise
        if found:
            formats[file] = found
            peers.setdefault(found.name, []).append(file)
            file.peers = peers[found.name]
        if len(files) > _FILES_REMEMBERED:
            file.memo.clear()
    bundles = bundles_of(formats, files)
    for file in files:
        if file not in formats and file not in optional:
            check_head_lines(file)
            raise _unknown(file)
    formats = {file: formats[file] for file in files if file in formats}
    if not formats:
        listed = listing((file.name for file in files), most=5)
        raise BadInput(
            f"None of these files is in a known format: {listed}.",
            hint=naming_options("For text logs, give a", "--pattern"),
        )
    unused = list(_unused_options(formats, options))
    introduce(formats)
    skipped = [file for file in files if file not in formats]
    return Reading(formats, skipped, optional, bundles, bool(in_folders), scratch, unused)


def _condensed(files: Iterable[InputFile]) -> Iterator[Diagnostic]:
    """Each warning once, however many files share it."""
    sharing: dict[Diagnostic, list[Diagnostic]] = {}
    for file in files:
        for warning in file.warnings:
            in_any_file = replace(warning, place=warning.place and replace(warning.place, file=None))
            sharing.setdefault(in_any_file, []).append(warning)
    for first, *others in sharing.values():
        likewise = f" Likewise in {count(len(others), 'other file')}." if others else ""
        yield replace(first, cause=first.cause + likewise)


def _format_of(file: InputFile) -> Format | None:
    if (asked := file.options.format) is not None:
        known = {found.name: found for found in FORMATS}
        if asked not in known:
            choices = listing(known, most=len(known), last="or")
            raise BadInput(f"{quoted(asked)} is not a format. Choose {choices}.", field="format")
    with _readable(file):
        if _is_empty(file):
            return None
        fitting = (it for it in FORMATS if asked in (None, it.name) and file.source.kind in it.kinds)
        return next((found for found in fitting if found.recognises(file)), None)


@contextmanager
def _readable(file: InputFile) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise file.refusal(f"the file cannot be read ({error.strerror}).") from None


def _is_empty(file: InputFile) -> bool:
    return file.source.kind == "text" and not head(file).strip() and file.path.stat().st_size < 1000


def _unknown(file: InputFile) -> BadInput:
    if _is_empty(file):
        return file.refusal("the file is empty.")
    hint: Hint = ("Leave out ", Option("--format"), ", and give those roles to its columns.")
    if file.options.format in (json_events.FORMAT.name, table_events.FORMAT.name):
        return file.refusal("no agent with a kind of event or a text was found in this.", hint=hint)
    if file.options.format:
        hint = naming_options("Leave out", "--format")
        return file.refusal(f"this is not in the format {quoted(file.options.format)}.", hint=hint)
    if file.source.kind in _UNREADABLE:
        return file.refusal(_UNREADABLE[file.source.kind])
    hint = naming_options("A table needs a row of column names above its rows, and maybe a", "--delimiter")
    hint += (" A text log needs a ", Option("--pattern"), ', such as "[{time}] {agent}: {text}".')
    return file.refusal("this is in no known format.", hint=hint)


def _unused_options(formats: dict[InputFile, Format], options: ReadOptions) -> Iterator[Diagnostic]:
    """Warn of a sheet, or a column to measure or ignore, that no file has. Refuse any other role that fits no file.

    A saved mapping may name columns that later files lack, which matters only if they tell rows apart.
    """
    if options.sheet and all(file.source.kind != "workbook" for file in formats):
        yield Diagnostic(
            "unused_option", f"No file is a workbook, so none has a sheet {quoted(options.sheet)}."
        )
    if not options.roles:
        return
    headers = [_columns(file, found) for file, found in formats.items()]
    columns = list(dict.fromkeys(name for header in headers for name in header))
    for name, role in options.roles.items():
        if all(find_column(header, name) is None for header in headers):
            where = f"{next(iter(formats)).name} has no" if len(formats) == 1 else "No file has a"
            known = f"The columns are {listing(map(quoted, filter(None, columns)))}." if any(columns) else ""
            cause, hint = f"{where} column {quoted(name)}.", nearest(name, columns) or known
            if role not in ("ignore", "metric"):
                raise BadInput(cause, hint=hint, field=f"roles.{name}")
            yield Diagnostic("unused_option", cause, hint=hint)


def _columns(file: InputFile, found: Format) -> Sequence[str]:
    if found.columns:
        return found.columns(file)
    return as_table.header if (as_table := table_of(file)) else ()


def assigned_variant(file: InputFile) -> str | None:
    """The variant that the options give every run of a file, if they do."""
    options = file.options
    if options.variant_from == "folder" and not (file.folder or options.variant):
        raise file.refusal("it came without a folder to name its variant after. Add the whole folder.")
    return options.variant or {"folder": file.folder, "file": file.label, None: None}[options.variant_from]


def _placed(run: Run, file: InputFile) -> Run:
    """The run with its origin, and in the variant that it is assigned to."""
    variant = assigned_variant(file)
    origin = joint_name(run.origin or file.name)
    if not variant or variant == run.variant:
        return replace(run, origin=origin)
    # Runs that only their variants told apart must not become one.
    name = run.name if run.variant in (file.label, file.folder, run.name) else f"{run.variant}: {run.name}"
    return replace(run, variant=variant, name=name, origin=origin)
