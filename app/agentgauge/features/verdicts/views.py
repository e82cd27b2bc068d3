"""A question about a verdict as a request gives it, and the verdict's numbers as a download."""

import math
from typing import Annotated, Literal

from fastapi import Depends, Query, Request
from starlette.datastructures import ImmutableMultiDict
from starlette.responses import Response

from agentgauge.charts import tree as tree_charts
from agentgauge.charts.ranking import ranking
from agentgauge.charts.reasons import waterfall
from agentgauge.errors import BadInput
from agentgauge.features.verdicts.verdicts import Answer, Question
from agentgauge.formats.spreadsheet import Sheet
from agentgauge.web.downloads import csv_download, xlsx_download
from agentgauge.wording import quoted

WEIGHT_PREFIX = "weight."


async def _question(
    request: Request,
    tree: Annotated[
        int | None, Query(description="A tree's id. By default, the one that the project opens on.")
    ] = None,
    version: Annotated[int | None, Query(description="The tree's version. By default, its newest.")] = None,
    node: Annotated[str | None, Query(description="Judge only the sub-tree under this node.")] = None,
    leaf: Annotated[list[str] | None, Query(description="Judge only these leaves, with their paths.")] = None,
    variant: Annotated[list[str] | None, Query(description="Compare only these variants.")] = None,
    running: Annotated[bool, Query(description="Count runs that are still running.")] = False,
    first: Annotated[str | None, Query(description="Explain this variant's gap to `second`.")] = None,
    second: str | None = None,
    all_variants: Annotated[bool, Query(description="Rank all, even where a baseline is pinned.")] = False,
) -> Question:
    return Question(
        tree=tree,
        version=version,
        node=node or None,
        leaves=tuple(leaf or ()),
        variants=tuple(variant or ()),
        running=running,
        weights=_weights(request.query_params),
        first=first or None,
        second=second or None,
        all_variants=all_variants,
    )


Asked = Annotated[Question, Depends(_question)]


def _weights(query: ImmutableMultiDict[str, str]) -> dict[str, float]:
    """`weight.NAME=0.5` tries another weight for the node NAME."""
    weights = {}
    for key, text in query.items():
        if key.startswith(WEIGHT_PREFIX):
            name = key.removeprefix(WEIGHT_PREFIX)
            try:
                weights[name] = float(text)
            except ValueError:
                weights[name] = math.nan
            if not math.isfinite(weights[name]):
                raise BadInput(
                    f"The weight of {quoted(name)} must be a number, not {quoted(text)}.", field=key
                )
    return weights


def query_of(question: Question) -> dict[str, object]:
    """The query string that asks it."""
    return {
        "tree": question.tree,
        "version": question.version,
        "node": question.node,
        "leaf": question.leaves,
        "variant": question.variants,
        "running": "true" if question.running else None,
        "all_variants": "true" if question.all_variants else None,
        "first": question.first,
        "second": question.second,
        **{f"{WEIGHT_PREFIX}{name}": weight for name, weight in question.weights.items()},
    }


TableFormat = Literal["csv", "xlsx"]


def verdict_download(answer: Answer, table_format: TableFormat) -> Response:
    """Every variant at every node. A workbook also has the ranking, the reasons and the sentence."""
    verdict, gap = answer.verdict, answer.gap
    rows = list(tree_charts.table_rows(verdict))
    if table_format == "csv":
        return csv_download(tree_charts.TABLE_COLUMNS, rows, verdict.tree)
    ranked = ranking(verdict, {})
    sheets = [Sheet("Ranking", ranked.columns, ranked.rows), Sheet("Nodes", tree_charts.TABLE_COLUMNS, rows)]
    if gap is not None:
        why = waterfall(gap, {})
        sheets.append(Sheet("Why", why.columns, why.rows))
    sheets.append(
        Sheet(
            "In words",
            ["Verdict"],
            [[text] for text in (verdict.headline, verdict.design, *verdict.warnings) if text],
        )
    )
    return xlsx_download(sheets, verdict.tree)
