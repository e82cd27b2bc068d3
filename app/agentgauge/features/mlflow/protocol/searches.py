"""The body of a search, and the token of its next page."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec

from agentgauge.errors import BadInput
from agentgauge.formats.measurements.mlflow import Int64
from agentgauge.store.paging import Page, Window

MOST_RESULTS = 50_000

ViewType = Literal["ACTIVE_ONLY", "DELETED_ONLY", "ALL"]


class Search(msgspec.Struct):
    experiment_ids: Annotated[Sequence[str | int], msgspec.Meta(max_length=10_000)] = ()
    filter: str | None = None
    order_by: Sequence[str] = ()
    max_results: Int64 = 1000
    page_token: Annotated[str, msgspec.Meta(pattern=r"^[0-9]{0,18}\Z")] | None = None
    view_type: ViewType = "ACTIVE_ONLY"
    run_view_type: ViewType = "ACTIVE_ONLY"

    @property
    def within(self) -> list[str]:
        return [str(each) for each in self.experiment_ids]

    @property
    def window(self) -> Window:
        """The page that is asked for.

        What has been deleted here is never shown, so a search for that alone gets an empty page.
        """
        if not 0 < int(self.max_results) <= MOST_RESULTS:
            raise BadInput(f"max_results is {self.max_results}. Ask for 1 to {MOST_RESULTS:,} at a time.")
        deleted = "DELETED_ONLY" in (self.view_type, self.run_view_type)
        return Window(0 if deleted else int(self.max_results), int(self.page_token or 0))


def next_page(page: Page[Any]) -> dict[str, str]:
    end = page.offset + len(page.items)
    return {"next_page_token": str(end)} if page.items and end < page.total else {}
