"""The claim that an earlier file has to a new file's runs.

It is judged by the file: the runs that two files share are the same runs only if all of them agree.
"""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from agentgauge.identity import pairing
from agentgauge.identity.pairing import Likeness, Load, Pair
from agentgauge.identity.versions import RunFile, RunVersion
from agentgauge.records.runs import plain_name
from agentgauge.records.samples import JOURNAL

# From the strongest to the weakest. An `update` is a later state of the same file, and a `copy` is any other
# file that agrees. A `join` brings other metrics.
Claim = Literal["update", "re-run", "copy", "undone re-run", "join"]
# Why a user may have meant two files' runs to be the same, though they count as different.
Doubt = Literal["other values", "chance"]

AGREEING: tuple[Likeness, ...] = ("same", "agrees")

# Runs without seeds are the same only if chance would make them agree less than once in 2 ** _BITS times.
# A lone run needs twice as many bits, and each further file that could have agreed adds to them.
_BITS = 6
# A column of such a name is read as a metric while it has one value. Two files that differ in it are no re-run.
_SETTING = re.compile(
    "trial(id)?|rep(eat|etition|licate)?|fold|level|stage|difficulty|domain|suite|dataset|benchmark"
)


def bits_needed(pairs: int, rivals: int) -> float:
    return _BITS * (2 if pairs == 1 else 1) + 2 * math.log2(rivals)


@dataclass
class FileComparison:
    """Compares a new file with an earlier one.

    `ours` and `theirs` are the runs of a new and an `old` file that may be shared. The old file is `current` unless
    all of those were replaced. It is `overruled` by `--replace`, or if it is being `reread`. `rivals` counts the
    files that the new one is compared with. `judge` sets the other fields; `likenesses` stop at the first
    difference unless the new file may replace the old.
    """

    old: RunFile
    ours: list[RunVersion]
    theirs: list[RunVersion]
    named: bool
    same_name: bool
    current: bool
    overruled: bool
    reread: bool
    rivals: int
    pairs: list[Pair] = field(default_factory=list)
    likenesses: list[Likeness] = field(default_factory=list)
    claim: Claim | None = None
    doubt: Doubt | None = None

    def judge(self, load: Load) -> None:
        self.pairs = (pairing.by_label if self.named else pairing.by_position)(self.ours, self.theirs)
        if not self.pairs:
            return
        self.likenesses = _likenesses(self.pairs, load, whole=self._may_replace)
        is_shuffled = not self.named and "differs" in self.likenesses and self._pair_by_values(load)
        if self._disagrees:
            self._judge_difference(load)
        elif not any(new.sizes for new, _ in self._agreeing) and not self._follows:
            self.claim = self._claim_without_values()
        elif self.same_name:
            self.claim = "update" if self.old.active and self.current else "copy"
        elif self.seeded or self.overruled or is_shuffled or self._is_beyond_chance(load, self._bits):
            self.claim = "copy"
        elif len(self.pairs) > 1:
            self.doubt = "chance"

    def takes_back(self, new: RunVersion, old: RunVersion) -> bool:
        """Tell whether the new version has less than the old because it is meant to, and not because it is older.

        A new reading may leave out a column, and a file's next state a bogus value. A shorter curve needs `--replace`.
        """
        fewer = {
            name for name, size in old.sizes.items() if name != JOURNAL and new.sizes.get(name, 0) < size
        }
        if self.reread and new.has_measurements and fewer - new.sizes.keys():
            return True
        blanked = (fewer - new.sizes.keys()) & self._metrics
        return (
            self._may_replace
            and self.old.active
            and bool(fewer & self._metrics if self.overruled else blanked)
        )

    @cached_property
    def _metrics(self) -> set[str]:
        return {name for version in self.ours for name in version.sizes}

    @property
    def seeded(self) -> bool:
        return self.named and all(None not in (new.seed, old.seed) for new, old in self.pairs)

    @property
    def _may_replace(self) -> bool:
        return self.current and (self.same_name or self.overruled)

    @property
    def _agreeing(self) -> list[Pair]:
        return [pair for pair, kind in zip(self.pairs, self.likenesses, strict=False) if kind in AGREEING]

    @property
    def _follows(self) -> set[Likeness]:
        return {kind for kind in self.likenesses if kind in ("later", "earlier")}

    @property
    def _disagrees(self) -> bool:
        # Without a seed, later steps may as well be another batch's. Nor does a file grow backwards.
        follows = self._follows
        fits = self.seeded and len(follows) == 1 and not (self.same_name and "earlier" in follows)
        return "differs" in self.likenesses or (bool(follows) and not fits)

    @property
    def _bits(self) -> float:
        return bits_needed(len(self.pairs), self.rivals)

    def _is_beyond_chance(self, load: Load, bits: float) -> bool:
        return pairing.evidence(self._agreeing, load, bits) >= bits

    def _pair_by_values(self, load: Load) -> bool:
        # Rows that nothing names may have been sorted otherwise, or be an export of the latest ones.
        if len(self.ours) == len(self.theirs) == 1:
            return False
        pairs, bits = pairing.by_values(self.ours, self.theirs, load)
        if not (pairs and (bits >= self._bits or (self.same_name and len(self.ours) == len(self.theirs)))):
            pairs = pairing.by_window(self.ours, self.theirs, load, self._bits + _BITS)
        likenesses = _likenesses(pairs, load, whole=False)
        if not pairs or "differs" in likenesses:
            return False
        self.pairs, self.likenesses = pairs, likenesses
        return True

    def _judge_difference(self, load: Load) -> None:
        # A file without seeds replaces its namesake only if it is plainly that file, with a few values mended.
        agreeing, (new, old) = len(self._agreeing), self.pairs[0]
        settings = [name for name in new.sizes if name in old.sizes and _SETTING.fullmatch(plain_name(name))]
        if not self.overruled and pairing.sets_apart(self.pairs, settings, load):
            return
        if self._may_replace and (
            self.overruled
            or self.seeded
            or (
                2 * agreeing > len(self.pairs) and self._is_beyond_chance(load, max(self._bits, 2 * agreeing))
            )
        ):
            self.claim = "re-run" if self.old.active else "undone re-run"
        elif self.same_name or self.seeded:
            self.doubt = "other values"

    def _claim_without_values(self) -> Claim | None:
        """Decide the claim by the runs' names and seeds, where the files have no value in common."""
        news, olds = zip(*self.pairs, strict=True)
        if self.same_name and self.named and not (any(v.sizes for v in news) and any(v.sizes for v in olds)):
            is_rerun = self._may_replace and self.seeded and self.old.active
            return "re-run" if is_rerun else "join"
        if "going" in self.likenesses and not (self.seeded or self.same_name):
            return None
        alone = len(self.ours) == len(self.theirs) == len({new.place for new in news})
        # A journal and a table are matched when they are scored, where less likeness is enough.
        measured = all(any(version.has_measurements for version in side) for side in (news, olds))
        return "join" if measured and (self.named or alone) else None


def _likenesses(pairs: list[Pair], load: Load, *, whole: bool) -> list[Likeness]:
    found: list[Likeness] = []
    for likeness in pairing.likenesses(pairs, load):
        found.append(likeness)
        if likeness == "differs" and not whole:
            break
    return found
