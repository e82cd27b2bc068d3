"""Keeps a sweep's plan and tally in a file, from which the command line can go on later."""

from dataclasses import dataclass, fields
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np

from agentgauge.anytime.plan import Plan
from agentgauge.anytime.planning import check_version
from agentgauge.anytime.running import SweepProgress
from agentgauge.anytime.tally import FOLDS, Tally
from agentgauge.errors import BadInput, Conflict, writing
from agentgauge.wording import listing

_MAY_CHANGE = ("repeats", "target_se", "budget")


class _Contents(msgspec.Struct, tag="agentgauge-sweep-1"):
    plan: Plan
    tally: bytes
    # Little-endian int32 in row order, where they are kept so that they can be sent to a project.
    episodes: bytes | None = None
    fingerprint: str | None = None


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Saves and loads a sweep's progress. The policy's `fingerprint` keeps two versions' results from mixing."""

    path: Path
    fingerprint: str | None = None

    def save(self, progress: SweepProgress) -> None:
        """Replace the file in one step, so that a crash leaves the older one."""
        draft = self.path.with_name(f"{self.path.name}.part")
        episodes = None if progress.episodes is None else progress.episodes.astype("<i4").tobytes()
        contents = _Contents(progress.plan, progress.tally.packed(), episodes, self.fingerprint)
        with writing(self.path):
            draft.write_bytes(msgspec.msgpack.encode(contents))
            draft.replace(self.path)

    def load(self, plan: Plan) -> tuple[SweepProgress | None, list[str]]:
        """Return what the file holds of `plan`, or None where there is no file yet, and any warning."""
        try:
            kept = msgspec.msgpack.decode(self.path.read_bytes(), type=_Contents)
            tally = Tally.unpack(kept.tally)
            episodes = None
            if kept.episodes is not None:
                episodes = np.frombuffer(kept.episodes, "<i4").reshape(len(tally.folds), tally.repeats)
        except FileNotFoundError:
            return None, []
        except OSError as error:
            raise BadInput(f"{self.path} cannot be read: {error.strerror}.") from None
        except (msgspec.DecodeError, ValueError, KeyError, EOFError, BadZipFile, RuntimeError):
            raise self._damaged() from None
        self._check_same(kept, plan)
        if tally.folds.shape != (plan.rows, FOLDS):
            raise self._damaged()
        unsure = f"{self.path} does not say which version of {plan.policy} it holds. If you changed it, start anew."
        return SweepProgress(plan, tally, episodes=episodes), [unsure] * (
            kept.fingerprint != self.fingerprint
        )

    def _check_same(self, kept: _Contents, plan: Plan) -> None:
        check_version(kept.plan)
        names = (field.name for field in fields(Plan) if field.name not in _MAY_CHANGE)
        if changed := [name for name in names if getattr(plan, name) != getattr(kept.plan, name)]:
            raise Conflict(
                f"{self.path} holds another sweep, which differs in its {listing(changed)}. "
                "Give the same options as before, or another file."
            )
        if kept.fingerprint not in (None, self.fingerprint):
            raise Conflict(
                f"{self.path} holds the results of another version of {plan.policy}: its code, or a file that it "
                "loads, has changed since. Name another file, or delete this one, to start anew."
            )

    def _damaged(self) -> BadInput:
        return BadInput(f"{self.path} is not a sweep's checkpoint, or is damaged. Name another file.")
