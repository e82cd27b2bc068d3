"""Names a variant after its file's folder.

A file called `results.csv` says nothing of its variant, but the folder that it lies in may.
"""

import re
from pathlib import PurePath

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
