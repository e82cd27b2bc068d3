"""Run the benchmarks named on the command line, or all of them, and print a Markdown table."""

import pkgutil
import sys
from importlib import import_module

import benchmarks
from agentgauge.wording import number
from benchmarks.measure import Figure

PREFIX = "bench_"


def row(figure: Figure) -> str:
    bounds = (("≥", figure.at_least), ("≤", figure.at_most))
    target = ", ".join(f"{sign} {number(bound)}" for sign, bound in bounds if bound is not None)
    missed = "" if figure.met else " (missed)"
    return f"| {figure.name} | {number(figure.value)} {figure.unit} | {target}{missed} | {figure.detail} |"


def main() -> None:
    modules = (module.name for module in pkgutil.iter_modules(benchmarks.__path__))
    known = [name.removeprefix(PREFIX) for name in modules if name.startswith(PREFIX)]
    chosen = sys.argv[1:] or known
    if unknown := set(chosen) - set(known):
        sys.exit(f"No benchmark is named {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    print("| what | measured | target | behind it |\n|---|---|---|---|")
    for name in chosen:
        for figure in import_module(f"benchmarks.{PREFIX}{name}").measure():
            print(row(figure), flush=True)


if __name__ == "__main__":
    main()
