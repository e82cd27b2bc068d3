"""Loads the policy that a command names, and packs it for a cluster. A server never calls this."""

import hashlib
import inspect
import os
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any

from agentgauge.anytime.policies.interface import Policy
from agentgauge.errors import BadInput
from agentgauge.wording import listing, nearest, quoted

LONGEST_MESSAGE = 4_096

_PACKAGE = Path(__file__).parents[2]
_INSTALLED = (_PACKAGE, *(Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")))


@dataclass(frozen=True, slots=True)
class LoadedPolicy:
    """Holds a policy. Its `fingerprint` changes with its source, the user's other modules, and the files they load."""

    name: str
    policy: type[Policy]
    fingerprint: str


def load_policy(given: str) -> LoadedPolicy:
    """Load the policy `module:Class` or `folder/file.py:Class`. The current folder is searched first."""
    where, _, name = given.strip().rpartition(":")
    if not where or not name:
        raise BadInput(f"Name the policy as module:Class, such as talking:Caller, not {quoted(given)}.")
    folder = Path.cwd()
    if where.endswith(".py"):
        if not Path(where).is_file():
            raise BadInput(f"There is no file {where}.")
        folder, where = Path(where).resolve().parent, Path(where).stem
    with _files_read() as read:
        module = _imported(where, folder)
    if not hasattr(module, name):
        known = [key for key, each in vars(module).items() if _is_policy(each) and each is not Policy]
        hint = nearest(name, known) or (f" It has {listing(known)}." if known else "")
        source = getattr(module, "__file__", None) or "built in"
        raise BadInput(f"The module {quoted(where)} ({source}) has no class {quoted(name)}.", hint=hint)
    policy = _checked(getattr(module, name), name)
    return LoadedPolicy(f"{where}:{name}", policy, _fingerprint(policy, read, folder))


def packed(policy: type[Policy]) -> bytes:
    """Return a pickle that carries the user's own modules with it, since workers have only what is installed."""
    import cloudpickle  # type: ignore[import-untyped]

    try:
        for module in _own_modules():
            cloudpickle.register_pickle_by_value(module)
        return bytes(cloudpickle.dumps(policy))
    except Exception as error:
        raise BadInput(
            f"{policy.__name__} cannot be sent to the cluster: {error}. Open files and locks in its __init__."
        ) from error
    finally:
        for name in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.unregister_pickle_by_value(sys.modules[name])


def describe_error(error: BaseException) -> str:
    """Describe an exception in a line, with the last place in the user's own code that it passed."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_own(frame.filename)]
    place = f" in {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}" + (f": {error}" if str(error) else "")


def _imported(name: str, folder: Path) -> ModuleType:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    invalidate_caches()
    try:
        return import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            hint = nearest(name, (path.stem for path in folder.glob("*.py")))
            raise BadInput(
                f"There is no module {quoted(name)} in {folder}, nor installed.", hint=hint
            ) from None
        raise BadInput(f"Importing {quoted(name)} raised {describe_error(error).rstrip('.')}.") from error


@contextmanager
def _files_read() -> Iterator[set[Path]]:
    """Collect the files that are opened for reading within the block."""
    read, listening = set[Path](), True

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if listening and event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            if not flags & (os.O_WRONLY | os.O_RDWR):
                read.add(Path(os.fsdecode(path)).absolute())

    # Python cannot remove an audit hook, so it is left to do nothing.
    sys.addaudithook(note)
    try:
        yield read
    finally:
        listening = False


def _fingerprint(policy: type[Policy], read: set[Path], folder: Path) -> str:
    """Hash the contents of a policy's files, so that its folder may move. Of data files, only nearby ones count."""
    homes = [sys.modules.get(kind.__module__) for kind in policy.__mro__ if kind not in Policy.__mro__]
    sources = {Path(file) for each in (*homes, *_own_modules()) if (file := getattr(each, "__file__", None))}
    nearby = {path for path in read if path.is_relative_to(folder) or path.is_relative_to(Path.cwd())}
    data = {path for path in nearby if not (_is_code(path) or _is_installed(path))}
    digests = set[bytes]()
    for path in filter(Path.is_file, sources | data):
        with suppress(OSError), path.open("rb") as content:
            digests.add(hashlib.file_digest(content, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def _is_code(path: Path) -> bool:
    """Say whether a file is a source or its cache. Which of them is read depends on what ran before."""
    return path.suffix in (".py", ".pyc") or "__pycache__" in path.parts


def _own_modules() -> list[ModuleType]:
    own = [module for module in list(sys.modules.values()) if _is_own(getattr(module, "__file__", None))]
    return [module for module in own if sys.modules.get(module.__name__) is module]


def _checked(found: type[Policy], name: str) -> type[Policy]:
    if not _is_policy(found):
        raise BadInput(f"{quoted(name)} must be a subclass of agentgauge.anytime.Policy.")
    if inspect.isabstract(found):
        raise BadInput(f"{quoted(name)} needs the method {listing(sorted(found.__abstractmethods__))}.")
    if not isinstance(size := found.message_size, int) or not 0 <= size <= LONGEST_MESSAGE:
        raise BadInput(f"{name}.message_size must be from 0 to {LONGEST_MESSAGE:,}, not {size!r}.")
    return found


def _is_policy(thing: object) -> bool:
    return isinstance(thing, type) and issubclass(thing, Policy)


def _is_own(file: object) -> bool:
    """Say whether it is a source file that is neither Python's, nor an installed package's."""
    return isinstance(file, str) and file.endswith(".py") and not _is_installed(Path(file))


def _is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or any(map(path.is_relative_to, _INSTALLED))
