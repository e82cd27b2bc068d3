"""A sweep's plan and tally in a file, from which the command line can go on later."""

from dataclasses import fields
from pathlib import Path
from zipfile import BadZipFile

import msgspec

from agentgauge.anytime.plan import Plan
from agentgauge.anytime.planning import check_version
from agentgauge.anytime.tally import FOLDS, Tally
from agentgauge.errors import BadInput, Conflict
from agentgauge.wording import listing

_GOAL = ("repeats", "target_se")


class _Checkpoint(msgspec.Struct, tag="agentgauge-sweep-1"):
    plan: Plan
    tally: bytes


def save(path: Path, plan: Plan, tally: Tally) -> None:
    """Replace the file in one step, so that a crash leaves the older one."""
    draft = path.with_name(f"{path.name}.part")
    try:
        draft.write_bytes(msgspec.msgpack.encode(_Checkpoint(plan, tally.packed())))
        draft.replace(path)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None


def load(path: Path, plan: Plan) -> Tally:
    """What the file holds of `plan`; nothing where there is no file yet."""
    try:
        kept = msgspec.msgpack.decode(path.read_bytes(), type=_Checkpoint)
        tally = Tally.unpack(kept.tally)
    except FileNotFoundError:
        return Tally.empty(plan)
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
    return tally


def _damaged(path: Path) -> BadInput:
    return BadInput(f"{path} is not a sweep's checkpoint, or is damaged. Name another file.")
