import json

from agentgauge.cli.evidence import evidence_of
from agentgauge.formats.reading import read_files


def test_a_run_from_a_journal_and_a_table_has_the_seed_that_only_the_later_file_gives(tmp_path):
    journal, table = tmp_path / "events.jsonl", tmp_path / "totals.csv"
    journal.write_text(json.dumps({"variant": "old", "run": "lunch", "agent": "Cook", "kind": "stir"}) + "\n")
    table.write_text("variant,run,seed,soups\nold,lunch,7,4\n")
    evidence, _ = evidence_of(read_files([journal, table]), {"soups", "journal.count.stir"})
    assert [(sample.metric.name, sample.unit.pairing) for sample in evidence.samples] == [
        ("soups", "7"),
        ("journal.count.stir", "7"),
    ]
