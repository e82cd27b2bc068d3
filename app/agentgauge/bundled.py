"""Where the templates, static files and migrations are: inside a wheel, or at the top of a checkout."""

from pathlib import Path
from typing import Literal


def folder(name: Literal["templates", "static", "migrations"]) -> Path:
    package = Path(__file__).resolve().parent
    installed = package / "_bundled" / name
    return installed if installed.is_dir() else package.parents[1] / name
