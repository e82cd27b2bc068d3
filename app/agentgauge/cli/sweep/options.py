"""The options of `agentgauge sweep`, in the groups in which its help shows them."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from agentgauge.anytime.analyses import tables
from agentgauge.anytime.analyses.surface import Entropy
from agentgauge.anytime.budget import CostUnit

_group = partial(typer.Option, rich_help_panel="The agents")
_price = partial(typer.Option, rich_help_panel="Ranges, and what they cost")
_trial = partial(typer.Option, rich_help_panel="The test")
_machine = partial(typer.Option, rich_help_panel="Running it")
_result = partial(typer.Option, rich_help_panel="Results")
_project = partial(typer.Option, rich_help_panel="Into a project")

_RANGES = "In cells, like 4, 1-24 or 1,2,8. By default all that fit, or with --policy 1,2,4,8."

Agents = Annotated[str, _group(metavar="N", help="The size of the group, or several: 10,20.")]
SensorRanges = Annotated[
    str | None, _price("--sensor-range", "--observation", metavar="N", help=f"How far agents see. {_RANGES}")
]
RadioRanges = Annotated[
    str | None, _price("--radio-range", "--communication", metavar="N", help="How far they talk, likewise.")
]
Modes = Annotated[
    list[str] | None,
    _group(
        metavar="MODE",
        help="stigmergy, direct, imitation, isolated, oracle or random. May be repeated. "
        "By default the first three, or with --policy all.",
    ),
]
OwnPolicy = Annotated[
    str | None, _group(metavar="FILE:CLASS", help="Set your own agents beside those modes.")
]
Relay = Annotated[bool | None, _group(help="Pass news along chains of links. By default, only in imitation.")]
Leader = Annotated[str, _group(metavar="NAME", help="Whom imitators follow: oracle, random or adversary.")]

TargetScore = Annotated[
    float | None, _price(metavar="X", help="Find the cheapest ranges that reach this. Random moves score 0.")
]
SensorCost = Annotated[
    float, _price("--sensor-cost", "--observation-cost", metavar="X", help="Of one cell of sensor range.")
]
RadioCost = Annotated[
    float,
    _price("--radio-cost", "--communication-cost", metavar="X", help="Likewise. Also --communication-cost."),
]
CostPer = Annotated[CostUnit, _price(metavar="BY", help="radius (one cell) or bit (of entropy).")]

Side = Annotated[str, _trial(metavar="N", help="The side of the grid, or several: 30,50.")]
Iterations = Annotated[int, _trial(metavar="N", help="The steps in an episode.")]
Repeats = Annotated[
    int | None,
    _trial(metavar="N", help="Episodes for each pair of ranges: 1000, or with --target-se at most 100000."),
]
TargetSe = Annotated[float | None, _trial(metavar="ERROR", help="Stop when no standard error is above this.")]
Seed = Annotated[int, _trial(metavar="N", help="The same seed gives the same numbers.")]

Threads = Annotated[int | None, _machine(min=1, max=1024, metavar="N", help="By default, one for each core.")]
Scheduler = Annotated[str | None, _machine(metavar="ADDRESS", help="Play on this Dask cluster.")]
CheckpointFile = Annotated[
    Path | None, _machine(metavar="FILE", help="Keep the results in this file, and go on from it.")
]

Analysis = Annotated[
    str | None, _result(metavar="NAME", help=f"The table to print, and for --csv: {', '.join(tables.NAMES)}.")
]
Bits = Annotated[Entropy, _result(help="Bits as a share of the grid's, or log₂ of the cells.")]
CsvFile = Annotated[Path | None, _result(metavar="FILE", help="Write the scores, or the --analysis, as CSV.")]
ReportFile = Annotated[Path | None, _result(metavar="FILE", help="Write every chart into one HTML file.")]
AsJson = Annotated[bool, _result("--json", help="Print every analysis as JSON.")]

Project = Annotated[
    str | None, _project(metavar="NAME", help="Add the results to it. It is made if need be.")
]
SweepName = Annotated[
    str, _project("--name", metavar="NAME", help="The sweep's name there.", show_default=False)
]
Variant = Annotated[
    str | None,
    _project(metavar="NAME", help="Make the score of one pair of ranges this variant's anytime.score."),
]
Url = Annotated[
    str | None, _project(metavar="ADDRESS", help="Its server. Else AGENTGAUGE_URL, else the local database.")
]
Token = Annotated[
    str | None, _project("--token", metavar="TOKEN", help="The server's token. Else AGENTGAUGE_TOKEN.")
]
