"""What lies together in a folder: the files of one training, a tool's settings, and the seeds of a variant."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from agentgauge.errors import Diagnostic, naming_options
from agentgauge.formats.base import Bundle, Format, InputFile, NothingToRead
from agentgauge.formats.measurements import sacred, tensorboard
from agentgauge.formats.measurements.copies import copies_of
from agentgauge.formats.paths import training_name
from agentgauge.records.runs import Run
from agentgauge.wording import listing, quoted

# These lie beside results in a run's folder. Many would pass for a table of one row.
_SETTINGS = re.compile(
    r"""(^|/)(
        ((run|train|training|model|env|experiment|generation|tokenizer|adapter)[-_])?
            (config|configuration|params|hparams|hyperparameters|args|settings|status)\.json
        | ([\w-]*metadata|mapping|tree|timers|rllib_checkpoint)\.json
        | (experiment_state|basic-variant-state|search_gen_state|searcher-state)-[^/]*\.json
        | run_logs/Player-\d+\.log | wandb/(.*/)?(debug[\w-]*|output)\.log | requirements\.txt
        | [^/]*\.(ya?ml|toml|md|py|ipynb)
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
# The names that trainers give their logs. A folder has one of each for a training.
_TRAINING_LOG = re.compile(
    r"(?:\d+\.)*(monitor\.csv)|(metrics\.csv|progress\.csv|progress\.json|result\.json)|(events)\.out\..*"
)


def is_settings(file: InputFile) -> bool:
    """Whether a file's name is one that tools give to their settings or their status."""
    return _SETTINGS.search("/".join(file.location.parts[-5:])) is not None


def bundles_of(formats: dict[InputFile, Format], files: Sequence[InputFile]) -> dict[InputFile, Bundle]:
    """The bundle of each file that is in one. A file that a format draws into a bundle joins `formats`."""
    bundles: dict[InputFile, Bundle] = {}
    for found in dict.fromkeys(formats.values()):
        own = [file for file, other in formats.items() if other is found]
        for bundle in found.bundles(own, [f for f in files if f not in bundles]) if found.bundles else ():
            bundles |= dict.fromkeys(bundle.files, bundle)
            formats |= dict.fromkeys(bundle.files, found)
    logs: defaultdict[PurePath, list[Bundle]] = defaultdict(list)
    for file, found in formats.items():
        bundle = bundles.get(file) or Bundle([file], partial(found.read, file))
        if file is bundle.files[0] and _log_kind(file) and file.options.variant_from != "file":
            logs[file.location.parent].append(bundle)
    for beside in logs.values():
        if 1 < len(beside) == len({_log_kind(bundle.files[0]) for bundle in beside}):
            bundles |= _joined(beside)
    # PyMARL keeps a run's event file far from its Sacred folder, and only the values show which is whose.
    originals, others = (
        [bundle for file, bundle in bundles.items() if file is bundle.files[0] and formats[file] is found]
        for found in (sacred.FORMAT, tensorboard.FORMAT)
    )
    for same in copies_of(originals, others):
        bundles |= _joined(same)
    return bundles


def _joined(logs: Sequence[Bundle]) -> dict[InputFile, Bundle]:
    whole = Bundle([file for log in logs for file in log.files], partial(_as_one_run, logs))
    return dict.fromkeys(whole.files, whole)


def _log_kind(file: InputFile) -> str | None:
    named = _TRAINING_LOG.fullmatch(file.location.name)
    return named and next(filter(None, named.groups()))


def _rank(log: Bundle) -> tuple[bool, bool, bool]:
    """A sort key for the logs of one training.

    Logs that know the training's settings come first. `result.json` has them all, and an event file some.
    """
    kind = _log_kind(log.files[0])
    return not log.leads, kind != "result.json", kind == "events"


def _as_one_run(logs: Sequence[Bundle]) -> Iterator[Run]:
    """Read one training that was logged in several formats. Each metric comes from the first log that has it.

    Runs that a table's own columns name, or that have no steps, are not that training, and stay as they are.
    """
    first = logs[0].files[0]
    whole: Run | None = None
    sources: dict[str, InputFile] = {}
    for log in sorted(logs, key=_rank):
        file, leads = log.files[0], log.leads and whole is None
        try:
            for run in log.read():
                roles = set(file.roles.values())
                is_own = roles & {"variant", "run", "scenario", "task"} or (roles and "step" not in roles)
                if is_own and not log.leads:
                    yield replace(run, origin=file.name)
                    continue
                name = training_name(first)
                whole = whole or (run if leads else replace(run, variant=name, name=name))
                series = tuple(s for s in run.series if sources.setdefault(s.metric.name, file) is file)
                yield replace(run if leads else whole, series=series, origin=first.name)
        except NothingToRead:
            file.warn("no_rows", "there are no rows in this, so it was skipped.")


class SeedFiles:
    """Notices where each file became a variant, though its folder seems to be the variant and the file a seed."""

    def __init__(self) -> None:
        self._variants: defaultdict[tuple[str, frozenset[str]], dict[str, None]] = defaultdict(dict)

    def add(self, file: InputFile, variants: Set[str], metrics: Set[str]) -> None:
        if (
            variants == {file.label}
            and file.folder
            and not (file.options.variant or file.options.variant_from)
        ):
            self._variants[file.folder, frozenset(metrics)][file.label] = None

    @property
    def warnings(self) -> list[Diagnostic]:
        for (folder, metrics), variants in self._variants.items():
            if len(variants) > 1 and any(
                other != folder and metrics & same for other, same in self._variants
            ):
                cause = (
                    f"Each file is a variant of its own, such as {listing(map(quoted, variants), most=3)}."
                )
                advice = f"If they are runs of {quoted(folder)}, and likewise in the other folders, use"
                return [
                    Diagnostic(
                        "guessed_variants", cause, hint=naming_options(advice, "--variant-from folder")
                    )
                ]
        return []
