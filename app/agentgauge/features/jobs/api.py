"""Serves the API of background jobs, which are sweeps and large imports."""

from fastapi import APIRouter

from agentgauge.features.jobs import jobs
from agentgauge.features.jobs.jobs import Job
from agentgauge.web.dependencies import Db, SignedIn

router = APIRouter(tags=["jobs"])


@router.get("/jobs/{job_id}")
def get_job(job_id: int, caller: SignedIn, db: Db) -> Job:
    return jobs.get(db, caller, job_id=job_id)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: int, caller: SignedIn, db: Db) -> Job:
    """Cancel a job. A running one stops within moments: read it again to see that it has."""
    return jobs.cancel(db, caller, job_id=job_id)
