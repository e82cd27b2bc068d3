"""Previewing or storing an import that is too large to read within a request, or whose request was killed."""

from agentgauge.features.imports.passes import run_pass
from agentgauge.features.jobs.jobs import Work


def run(work: Work) -> bool:
    def progress(share: float) -> bool:
        work.progress = share
        return not work.stop.is_set()

    return run_pass(work.db, work.caller, work.settings, import_id=work.subject_id, progress=progress)
