from agentgauge.store.tables import metadata
from agentgauge.store.watches import UNWATCHED, WATCHES


def test_every_table_is_watched_or_known_not_to_matter():
    watched = {watch.table for watch in WATCHES}
    assert watched | UNWATCHED == set(metadata().tables)
    assert not watched & UNWATCHED
