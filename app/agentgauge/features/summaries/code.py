"""Names the code that is running, so that nothing which other code worked out is taken for its own."""

import hashlib
from pathlib import Path

import agentgauge


def _digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(agentgauge.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


# It is read as the code is loaded, since the files may be replaced under a running server.
CODE = _digest()
