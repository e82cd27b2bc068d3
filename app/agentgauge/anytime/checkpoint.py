"""A sweep's plan and tally in a file, from which the command line can go on later."""

from dataclasses import fields
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np

from agentgauge.anytime.plan import Plan
from agentgauge.anytime.planning import check_version
from agentgauge.anytime.running import Progress
from agentgauge.anytime.tally import FOLDS, Tally
from agentgauge.errors import BadInput, Conflict
from agentgauge.wording import listing

_GOAL = ("repeats", "target_se")


class _Checkpoint(msgspec.Struct, tag="agentgauge-sweep-1"):
    plan: Plan
    tally: bytes
    # Little-endian int32 in row order, where they are kept so that they can be sent to a project.
    episodes: bytes | None = None


def save(path: Path, progress: Progress) -> None:
    """Replace the file in one step, so that a crash leaves the older one."""
    draft = path.with_name(f"{path.name}.part")
    episodes = None if progress.episodes is None else progress.episodes.astype("<i4").tobytes()
    try:
        draft.write_bytes(
            msgspec.msgpack.encode(_Checkpoint(progress.plan, progress.tally.packed(), episodes))
        )
        draft.replace(path)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None


def load(path: Path, plan: Plan) -> Progress | None:
    """What the file holds of `plan`; None where there is no file yet."""
    try:
        kept = msgspec.msgpack.decode(path.read_bytes(), type=_Checkpoint)
        tally = Tally.unpack(kept.tally)
        episodes = None
        if kept.episodes is not None:
            episodes = np.frombuffer(kept.episodes, "<i4").reshape(len(tally.folds), tally.repeats)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except (msgspec.DecodeError, ValueError, KeyError, EOFError, BadZipFile, RuntimeError):
        raise _damaged(path) from None
    check_version(kept.plan)
    names = (field.name for field in fields(Plan) if field.name not in _GOAL)
    if changed := [name for name in names if getattr(plan, name) != getattr(kept.plan, name)]:
        raise Conflict(
            f"{path} holds another sweep, which differs in its {listing(changed)}. "
            "Give the same options as before, or another file."
        )
    if tally.folds.shape != (plan.rows, FOLDS):
        raise _damaged(path)
    return Progress(plan, tally, episodes=episodes)


def _damaged(path: Path) -> BadInput:
    return BadInput(f"{path} is not a sweep's checkpoint, or is damaged. Name another file.")
