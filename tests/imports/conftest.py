import io

import pytest

from agentgauge.features.imports import drafts
from agentgauge.features.imports.uploads import UploadedFile
from agentgauge.features.runs import runs
from agentgauge.features.samples import samples
from agentgauge.formats.base import ReadOptions
from agentgauge.store.paging import Window
from tests.imports.tables import METRICS, seen


@pytest.fixture
def add(db, caller, settings, project):
    def add(name, text, *, confirmed=True, to=project, more=(), **options):
        given = [(name, text), *more]
        files = [UploadedFile(n, io.BytesIO(it if isinstance(it, bytes) else it.encode())) for n, it in given]
        options = ReadOptions(**options)
        return drafts.start(
            db, caller, settings, project_id=to, files=files, options=options, confirmed=confirmed
        )

    return add


@pytest.fixture
def held(db, caller, project):
    return lambda of=project: seen(samples.gather(db, caller, project_id=of, metrics=METRICS))


@pytest.fixture
def listed(db, caller, project):
    return lambda: runs.list_runs(db, caller, project_id=project, window=Window()).items[::-1]
