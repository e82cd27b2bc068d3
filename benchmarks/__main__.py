"""Run the benchmarks, and print the tables of docs/benchmarks.md."""

import argparse
from collections.abc import Iterator
from importlib import import_module

from benchmarks.tables import HEAD, PAGE, row, sections, with_table


def main() -> None:
    tables = sections(PAGE.read_text(encoding="utf-8"))
    known = [name for names in tables.values() for name in names]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these of {', '.join(known)}")
    parser.add_argument(
        "--write",
        action="store_true",
        help="put the tables in the docs. A name then stands for its whole table",
    )
    options = parser.parse_args()
    chosen = set(options.names or known)
    if unknown := chosen - set(known):
        parser.error(f"No benchmark is named {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    for heading, names in tables.items():
        if chosen.isdisjoint(names):
            continue
        print(f"{heading}\n\n{HEAD}", flush=True)
        rows = [line for name in names if options.write or name in chosen for line in _run(name)]
        print()
        if options.write:
            PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8"), heading, rows), encoding="utf-8")


def _run(name: str) -> Iterator[str]:
    """Its rows, each printed as soon as it is measured."""
    for figure in import_module(f"benchmarks.bench_{name}").measure():
        print(row(figure), flush=True)
        yield row(figure)


if __name__ == "__main__":
    main()
