"""What programs can be written against, a line for each promise: routes, JSON fields, flags and Python names.

At a release, `python -m tests.frozen.surface` adds today's lines to surface.txt.gz. No line ever leaves it.
"""

import gzip
import inspect
import tempfile
from importlib import import_module
from pathlib import Path

import typer

import agentgauge
from agentgauge import anytime
from agentgauge.cli.main import COMMANDS
from agentgauge.server import API, create_app
from agentgauge.settings import Settings
from agentgauge.web.about import schema_of
from tests.support.routes import served

_FROZEN = Path(__file__).with_name("surface.txt.gz")


def released():
    return set(gzip.decompress(_FROZEN.read_bytes()).decode().splitlines())


def surface(folder):
    app = create_app(Settings(database_url=f"sqlite:///{folder / 'surface.db'}", data_folder=folder))
    app.state.db.close()
    commands = typer.Typer(add_completion=False)
    for module in dict.fromkeys(COMMANDS.values()):
        commands.add_typer(import_module(module).app)
    return {
        *(f"{method} {path}" for method, path in served(app)),
        *_api(schema_of(API, prefix="/api/v1")),
        *_commands("agentgauge", typer.main.get_command(commands)),
        *_python(agentgauge, agentgauge.__all__),
        *_python(anytime, [*anytime.__all__, "parallel_env"]),
        *(f"AGENTGAUGE_{name.upper()}" for name in Settings.model_fields),
    }


def _api(document):
    """Each route's arguments, and the fields of its bodies."""
    schemas = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            yield from (
                f"{route} ?{p['name']}" for p in operation.get("parameters", ()) if p["in"] == "query"
            )
            bodies = [("takes", operation.get("requestBody", {}))]
            bodies += [("gives", reply) for status, reply in operation["responses"].items() if status < "300"]
            for verb, body in bodies:
                for content in body.get("content", {}).values():
                    yield from (
                        f"{route} {verb} {name}" for name in _fields(content.get("schema", {}), schemas)
                    )


def _fields(schema, schemas, within=()):
    """Every field, however deep, as a dotted path."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        return (
            set()
            if name in within or name not in schemas
            else _fields(schemas[name], schemas, (*within, name))
        )
    parts = [
        *schema.get("anyOf", ()),
        *schema.get("oneOf", ()),
        schema.get("items"),
        schema.get("additionalProperties"),
    ]
    found = {field for part in parts if isinstance(part, dict) for field in _fields(part, schemas, within)}
    for name, part in schema.get("properties", {}).items():
        found |= {name, *(f"{name}.{field}" for field in _fields(part, schemas, within))}
    return found


def _commands(words, command):
    yield words
    for parameter in command.params:
        yield from (
            f"{words} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts) if flag[0] == "-"
        )
    for name, below in getattr(command, "commands", {}).items():
        yield from _commands(f"{words} {name}", below)


def _python(owner, names, prefix=None):
    """Names, and their arguments: by keyword, and by place where they have one."""
    for name in names:
        full, thing = f"{prefix or owner.__name__}.{name}", getattr(owner, name, None)
        yield full
        if inspect.isclass(thing):
            own = [*vars(thing), *getattr(thing, "__annotations__", ())]
            yield from _python(thing, [member for member in own if not member.startswith("_")], full)
        elif inspect.isfunction(thing):
            for place, argument in enumerate(inspect.signature(thing).parameters.values()):
                placed = argument.kind is argument.POSITIONAL_OR_KEYWORD
                yield f"{full}({argument.name}{f' at {place}' if placed else ''})"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lines = surface(Path(scratch)) | released()
    _FROZEN.write_bytes(gzip.compress("\n".join(sorted(lines)).encode(), mtime=0))
