"""`agentgauge backup`, `restore`, `archive` and `purge`: copies of a server or of a project, and tidying it."""

import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from agentgauge import settings
from agentgauge.access import credentials
from agentgauge.cli.output import print_warnings, say
from agentgauge.errors import BadInput
from agentgauge.features.archives import backups, exporting, importing
from agentgauge.features.projects import projects
from agentgauge.features.purging import purges
from agentgauge.store.database import Database
from agentgauge.store.migrate import open_database
from agentgauge.wording import count, listing

app = typer.Typer()
archives = typer.Typer(no_args_is_help=True)
app.add_typer(archives, name="archive", help="Move a project between servers, as one file.")

Backup = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file that `backup` wrote.")]
Archive = Annotated[
    Path, typer.Argument(exists=True, dir_okay=False, help="A file that `archive export` wrote.")
]


@app.command()
def backup(
    file: Annotated[Path | None, typer.Argument(help="By default, a new file named for the time.")] = None,
) -> None:
    """Copy the whole database and its artifacts to one file. Safe while the server runs."""
    config = settings.from_environment()
    name = f"agentgauge-{datetime.now().astimezone():%Y%m%d-%H%M%S}.backup"
    path = _unused(Path(name) if file is None else file / name if file.is_dir() else file)
    # It is not migrated: a backup is what one takes before an upgrade.
    with _tidy_when_terminated(), closing(Database(config.database_url)) as db:
        db.check_exists()
        _report(path, backups.back_up(db, config, path=path))


@app.command()
def restore(file: Backup) -> None:
    """Fill a new database, SQLite or PostgreSQL, from a backup."""
    config = settings.from_environment()
    with closing(open_database(config.database_url)) as db, file.open("rb") as content:
        backups.restore(db, config, content=content, file_name=str(file))
    say(f"Restored {file}.")


@app.command()
def purge(
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Only within this project.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do it. Without this, only say what would go.")] = False,
) -> None:
    """Remove for good all that was deleted or undone. Safe while the server runs."""
    config = settings.from_environment()
    with closing(open_database(config.database_url, create=False)) as db:
        caller = credentials.administrator(db)
        if project is None:
            found = purges.purge_server(db, caller, config) if yes else purges.due_on_server(db, caller)
        else:
            project_id = projects.by_name(db, caller, name=project).id
            found = (
                purges.purge_project(db, caller, config, project_id=project_id)
                if yes
                else purges.due_in_project(db, caller, project_id=project_id)
            )
    advice = " Add --yes to do so; it cannot be undone." if found.counts else ""
    say(f"Purged {found.summary}." if yes else f"A purge would remove {found.summary}.{advice}")


@archives.command("export")
def export_project(
    project: Annotated[str, typer.Argument(help="The project's name.")],
    file: Annotated[Path, typer.Argument(help=f"The file to write, such as harbour{exporting.SUFFIX}.")],
) -> None:
    """Write a project to one file, less what was deleted or undone."""
    config = settings.from_environment()
    with _tidy_when_terminated(), closing(open_database(config.database_url, create=False)) as db:
        caller = credentials.administrator(db)
        project_id = projects.by_name(db, caller, name=project).id
        _report(file, exporting.export(db, caller, config, project_id=project_id, path=_unused(file)))


@archives.command("import")
def import_project(
    file: Archive, name: Annotated[str | None, typer.Option(help="Another name for it.")] = None
) -> None:
    """Make a new project from an archive, and print its name. It grants no roles, and no link in it works."""
    config = settings.from_environment()
    with closing(open_database(config.database_url)) as db, file.open("rb") as content:
        caller = credentials.administrator(db)
        project = importing.import_archive(
            db, caller, config, content=content, file_name=str(file), name=name
        )
    print_warnings(f"Left out: {sentence}" for sentence in project.left_out)
    say(project.name)


@contextmanager
def _tidy_when_terminated() -> Iterator[None]:
    """Treat `kill` and a scheduler's time limit as Ctrl+C, after which a half-written copy is removed."""
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _unused(path: Path) -> Path:
    if path.exists():
        raise BadInput(f"{path} exists already, and is left as it is. Choose another name.")
    return path


def _report(path: Path, missing: list[str]) -> None:
    if missing:
        lacking = count(len(missing), "artifact")
        print_warnings([f"It lacks {lacking} not found in AGENTGAUGE_DATA_FOLDER: {listing(missing)}."])
    say(path)
