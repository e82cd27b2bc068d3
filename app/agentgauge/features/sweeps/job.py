"""Playing a stored sweep, from wherever it had got to."""

import time

from agentgauge.anytime import running
from agentgauge.anytime.chunks import EpisodeBlock
from agentgauge.anytime.engines import open_engine
from agentgauge.anytime.planning import check_version
from agentgauge.anytime.world import Totals
from agentgauge.features.jobs.jobs import Work
from agentgauge.features.sweeps import results

# A crash loses at most this much work, and a cluster's many chunks share one transaction.
KEEP_EVERY_SECONDS = 0.5


def run(work: Work) -> bool:
    progress = results.progress(work.db, work.caller, sweep_id=work.subject_id)
    check_version(progress.plan)
    played: list[tuple[EpisodeBlock, Totals]] = []
    work.progress, kept, kept_at = progress.share, progress.tally, time.monotonic()

    def keep() -> None:
        results.keep(work.db, work.caller, sweep_id=work.subject_id, blocks=played, progress=progress)
        played.clear()

    try:
        with open_engine(work.settings.threads, work.settings.scheduler) as engine:
            for block in running.run(progress, engine, work.stop):
                played.append(block)
                work.progress = progress.share
                if progress.tally is not kept or time.monotonic() - kept_at > KEEP_EVERY_SECONDS:
                    keep()
                    kept, kept_at = progress.tally, time.monotonic()
    finally:
        keep()
    return progress.finished
