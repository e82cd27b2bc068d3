"""Files and folders as input files, each with the names that its runs may take."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePath, PurePosixPath

from agentgauge.errors import BadInput, Place, TooLarge
from agentgauge.formats.base import InputFile, ReadOptions
from agentgauge.formats.text import tidy
from agentgauge.records.grouping import grouped
from agentgauge.records.limits import MEGABYTE, Limits
from agentgauge.wording import natural_order, number

_HALF = re.compile(r"(?<=[^/])\.(measurements|events)(?=\.\w+$)")
_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|_SUCCESS|_(common_)?metadata")


_WORD = (
    "(results?|metrics?|measurements|scores?|stats|progress|out(puts?)?|logs?|data|eval(s|uation)?"
    "|summary|report|runs?|events|journals?|artifacts?)"
)
_FILLER = "(all|final|raw|test|train|training)"
_VAGUE = re.compile(f"({_FILLER}[-_ ])?{_WORD}([-_ ]({_WORD}|{_FILLER}))?", re.IGNORECASE)
_BUILD = re.compile(
    r"(.*[-_ .])?((night(ly)?|build|release|version|v)[-_ .#]?\d[\d.]*|20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(T\d+)?)"
    r"([-_ ].*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class NamedPath:
    """A file's name, with `/` between its folders, and where its bytes are.

    `named` tells that the user gave this very file, and not a folder or a zip file that holds it.
    """

    name: str
    path: Path
    named: bool

    @classmethod
    def uploaded(cls, name: str, path: Path) -> "NamedPath":
        return cls(name, path, named="/" not in name)


def list_files(paths: Sequence[Path]) -> list[NamedPath]:
    """Each file once, of these files, folders and patterns."""
    named: dict[Path, bool] = {}
    spelling: dict[Path, Path] = {}
    for path in chain.from_iterable(map(_matches, paths)):
        if not path.exists():
            raise BadInput(f"{path}: there is no such file or folder.")
        if not (path.is_dir() or path.is_file()):
            raise BadInput(f"{path}: this is a pipe or a device. Save it as a file first.")
        found = list(_walk(path)) if path.is_dir() else [path]
        if not found:
            raise BadInput(f"{path}: the folder is empty.")
        for file in found:
            first = spelling.setdefault(file.resolve(), file)
            named[first] = named.get(first, False) or file == path
    return [NamedPath(path.as_posix(), path, itself) for path, itself in named.items()]


def input_files(
    entries: Sequence[NamedPath], options: ReadOptions, limits: Limits, *, uploaded: bool
) -> list[InputFile]:
    """Turn entries into input files.

    The names of uploads are all that is known of their places. Other names are paths of this machine.
    """
    places = [
        PurePosixPath(entry.name) if uploaded else PurePath(os.path.normpath(Path(entry.name).absolute()))
        for entry in entries
    ]
    folders = folder_names([place.parent for place in places])
    files = []
    labels = labels_of(places, [not entry.named for entry in entries])
    for entry, place, label in zip(entries, places, labels, strict=True):
        name, folder = printable(entry.name), printable(folders[place.parent])
        check_size(name, entry.path.stat().st_size, limits)
        files.append(InputFile(entry.path, name, printable(label), folder, options, limits, place))
    return files


def check_size(name: str, size: int, limits: Limits) -> None:
    if size > limits.upload_bytes:
        raise TooLarge(
            f"this is {number(size / MEGABYTE)} MB, past the limit of "
            f"{number(limits.upload_bytes / MEGABYTE)} MB. Split it, or raise AGENTGAUGE_MAX_UPLOAD_MB.",
            place=Place(name),
        )


def joint_name(name: str) -> str:
    """The name that two halves of runs share: `a.jsonl` for `a.measurements.jsonl` and `a.events.jsonl`."""
    return _HALF.sub("", name)


def own_name(file: InputFile) -> str:
    """A short name that no other file has. Its label may be a folder, which several files lie in."""
    stem = PurePosixPath(joint_name(file.name)).stem
    return stem if file.label == stem else f"{file.label}/{stem}"


def training_name(file: InputFile) -> str:
    """The variant of a run whose files a tool has named: the folder that tells it from others, or else its own."""
    return file.folder or file.label if file.label == file.location.stem else file.label


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that systems and editors leave behind."""
    return _CLUTTER.fullmatch(name) is not None


def _matches(path: Path) -> list[Path]:
    """What a pattern such as `runs/*.csv` stands for, since cmd, PowerShell and quotes leave it as typed."""
    if os.path.lexists(path):
        return [path]
    found = glob.glob(str(path), recursive=True)  # noqa: PTH207 (`Path.glob` takes no absolute pattern.)
    kept = (Path(name) for name in sorted(found, key=natural_order))
    return [match for match in kept if not is_clutter(match.name)] or [path]


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted((name for name in folders if not is_clutter(name)), key=natural_order)
        found = (Path(parent, name) for name in sorted(files, key=natural_order) if not is_clutter(name))
        yield from filter(Path.is_file, found)


def labels_of(places: Sequence[PurePath], in_folder: Sequence[bool]) -> list[str]:
    """The variant of each file, should it name none."""
    folders_of: dict[str, list[PurePath]] = defaultdict(list)
    stems = [PurePosixPath(joint_name(place.name)).stem for place in places]
    for stem, place in zip(stems, places, strict=True):
        folders_of[stem].append(place.parent)
    told = {stem: _told_apart(folders) for stem, folders in folders_of.items()}
    stems_in = Counter(folder for folders in told.values() for folder in folders)
    return [
        told[stem][place.parent]
        or folder_label(place, stem, in_folder=found, alone=stems_in[place.parent] == 1)
        or stem
        for stem, place, found in zip(stems, places, in_folder, strict=True)
    ]


def folder_names(folders: Sequence[PurePath]) -> dict[PurePath, str]:
    """Each folder's own name or, among namesakes, the nearest levels at which they differ."""
    namesakes = grouped(folders, lambda folder: folder.name)
    told = {folder: name for same in namesakes.values() for folder, name in _told_apart(same).items() if name}
    # `seed-3` goes with `seed-1` beside it, even if no other variant has a third seed.
    series = {folder: (folder.parent, folder.name.rstrip("0123456789")) for folder in folders}
    beside = {series[folder]: name for folder, name in told.items() if folder.name[-1:].isdigit()}
    return {folder: told.get(folder) or beside.get(series[folder]) or folder.name for folder in folders}


def _told_apart(folders: Sequence[PurePath]) -> dict[PurePath, str]:
    """The nearest levels at which these folders differ, as few as tell them all apart."""
    upward = {folder: folder.relative_to(folder.anchor).parts[::-1] for folder in folders}
    names = dict.fromkeys(upward, "")
    for level in range(max(map(len, upward.values()))):
        here = {folder: "".join(parts[level : level + 1]) for folder, parts in upward.items()}
        longer = {folder: f"{here[folder]}/{name}".strip("/") for folder, name in names.items()}
        if len(set(longer.values())) > len(set(names.values())):
            names = longer
    return names


def printable(name: str) -> str:
    """Make a file's name fit to be stored.

    A name that is not in the system's encoding arrives with surrogates, which nothing can store.
    """
    return tidy(name.encode("utf-8", "surrogateescape").decode("utf-8", "replace"))


# Names a variant after its file's folder. A file called `results.csv` says nothing of its variant, but the folder
# that it lies in may.


def is_build(name: str) -> bool:
    return _BUILD.fullmatch(name) is not None


def folder_label(place: PurePath, stem: str, *, in_folder: bool, alone: bool) -> str:
    """The folder that names a file's variant better than its stem does, or else nothing.

    `in_folder` says that the file was found in a folder that was given, and `alone` that no other stem is there.
    """
    if not (_VAGUE.fullmatch(stem) or (in_folder and alone and not _BUILD.fullmatch(stem))):
        return ""
    folder = next((parent for parent in place.parents if not _VAGUE.fullmatch(parent.name)), PurePath())
    is_own = in_folder and folder == place.parent and _VAGUE.fullmatch(stem)
    return folder.name if is_own or _BUILD.fullmatch(folder.name) else ""
