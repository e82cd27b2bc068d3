from benchmarks.measure import Figure
from benchmarks.tables import HEAD, PAGE, row, sections, with_table

TEXT = PAGE.read_text(encoding="utf-8")


def test_every_benchmark_has_its_place_in_one_table_of_the_docs():
    written = [path.stem.removeprefix("bench_") for path in PAGE.parents[1].glob("benchmarks/bench_*.py")]
    assert sorted(name for names in sections(TEXT).values() for name in names) == sorted(written)
    assert TEXT.count(HEAD) == len(sections(TEXT))


def test_writing_a_table_replaces_its_rows_and_nothing_else():
    page = f"## A (`a`)\n\nWhy.\n\n{HEAD}\n| old |\n| older |\n\nMore.\n\n## B (`b`)\n\n{HEAD}\n| kept |\n"
    rows = [row(Figure("Start", 2.5, at_least=3, detail="2 s"))]
    written = "| Start | 2.5 × | ≥ 3 (missed) | 2 s |"
    assert with_table(page, "## A (`a`)", rows) == page.replace("| old |\n| older |", written)
    assert with_table(page, "## B (`b`)", rows) == page.replace("| kept |", written)
