"""`agentgauge backup`, `restore` and `archive`: copies of a server or of a project."""

from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from agentgauge import settings
from agentgauge.cli.output import print_warnings
from agentgauge.errors import BadInput
from agentgauge.services import backups, credentials, projects
from agentgauge.services.archives import exporting, importing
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
    with closing(Database(config.database_url)) as db:
        db.check_exists()
        _report(path, backups.back_up(db, config, path=path))


@app.command()
def restore(file: Backup) -> None:
    """Fill a new database, SQLite or PostgreSQL, from a backup."""
    config = settings.from_environment()
    with closing(open_database(config.database_url)) as db, file.open("rb") as content:
        backups.restore(db, config, content=content, file_name=str(file))
    typer.echo(f"Restored {file}.")


@archives.command("export")
def export_project(
    project: Annotated[str, typer.Argument(help="The project's name.")],
    file: Annotated[Path, typer.Argument(help=f"The file to write, such as harbour{exporting.SUFFIX}.")],
) -> None:
    """Write everything in a project to one file."""
    config = settings.from_environment()
    with closing(open_database(config.database_url, create=False)) as db:
        caller = credentials.administrator(db)
        project_id = projects.by_name(db, caller, name=project).id
        _report(file, exporting.export(db, caller, config, project_id=project_id, path=_unused(file)))


@archives.command("import")
def import_project(
    file: Archive, name: Annotated[str | None, typer.Option(help="Another name for it.")] = None
) -> None:
    """Make a new project from an archive, and print its name."""
    config = settings.from_environment()
    with closing(open_database(config.database_url)) as db, file.open("rb") as content:
        caller = credentials.administrator(db)
        typer.echo(
            importing.import_archive(db, caller, config, content=content, file_name=str(file), name=name).name
        )


def _unused(path: Path) -> Path:
    if path.exists():
        raise BadInput(f"{path} exists already, and is left as it is. Choose another name.")
    return path


def _report(path: Path, missing: list[str]) -> None:
    if missing:
        print_warnings(
            [
                f"It lacks {count(len(missing), 'artifact')} not found in AGENTGAUGE_DATA_FOLDER: {listing(missing)}."
            ]
        )
    typer.echo(path)
