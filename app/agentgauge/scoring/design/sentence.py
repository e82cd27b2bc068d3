"""Describes an experiment's design in one sentence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence

from agentgauge.records.samples import Unit
from agentgauge.wording import count, listing


def design_sentence(
    attempts: Sequence[Unit], failed: Collection[Unit] = (), played: Iterable[str] = ()
) -> str:
    """Describe the design, as in `3 variants × 50 tasks × 4 trials; 12 attempts of B failed`, or return "" for none.

    `played` describe the matches that count.
    """
    kinds = [[a for a in attempts if a.kind == kind] for kind in ("run", "rater", "repeat")]
    clauses = [" × ".join(_factors(own)) for own in kinds if own] + list(dict.fromkeys(played))
    noun = "attempt" if any(attempt.task for attempt in kinds[0]) else "run"
    running = [attempt for attempt in attempts if attempt.state == "running"]
    if shared := _shared_tasks(kinds[0]):
        clauses.append(shared)
    if failed:
        clauses.append(f"{_of_each(failed, noun)} failed")
    if running:
        clauses.append(f"{_of_each(running, noun)} {'are' if running[1:] else 'is'} still going")
    return "; ".join(clauses)


def _factors(attempts: Sequence[Unit]) -> list[str]:
    """List the design's factors, such as `50 tasks`. Each counts what lies within the one before it."""
    kind = attempts[0].kind
    fields = {"run": {"scenario": "scenario", "task": "task", "pairing": "seed"}, "repeat": {}}.get(
        kind, {"pairing": "rater", "task": "item"}
    )
    places: list[Hashable] = [attempt.variant for attempt in attempts]
    factors, nouns = [count(len(set(places)), "variant")], list[str]()
    for name, noun in fields.items():
        values = [getattr(attempt, name) for attempt in attempts]
        if any(values):
            # An attempt without a seed or a rater stands alone, and those without a scenario go together.
            alone = name == "pairing"
            inner = [(p, v or (alone and a.key)) for p, v, a in zip(places, values, attempts, strict=True)]
            sizes = Counter(place for place, _ in set(inner)).values()
            if max(sizes) > 1 or alone:
                factors.append(_how_many(sizes, noun))
            places, nouns = list(inner), [*nouns, noun]
    sizes = Counter(places).values()
    if max(sizes) > 1 or not {"seed", "rater"} & set(nouns):
        factors.append(_how_many(sizes, "trial" if "task" in nouns else kind))
    return factors


def _shared_tasks(runs: Sequence[Unit]) -> str:
    """Say how many tasks all variants have, where that is fewer than the variant with fewest has."""
    tasks: dict[str, set[tuple[str | None, str]]] = defaultdict(set)
    for run in runs:
        if run.task:
            tasks[run.variant].add((run.scenario, run.task))
    if not tasks or (shared := len(set.intersection(*tasks.values()))) == min(map(len, tasks.values())):
        return ""
    return f"they share {count(shared, 'task') if shared else 'no task'}"


def _how_many(sizes: Collection[int], noun: str) -> str:
    fewest, most = min(sizes), max(sizes)
    return count(most, noun) if fewest == most else f"{fewest:,} to {count(most, noun)}"


def _of_each(attempts: Iterable[Unit], noun: str) -> str:
    """Count attempts by variant, as in `12 attempts of B and 1 of C`."""
    (first, most), *others = Counter(attempt.variant for attempt in attempts).most_common()
    if len(others) > 3:
        return f"{count(most + sum(n for _, n in others), noun)} of {count(len(others) + 1, 'variant')}"
    return listing([f"{count(most, noun)} of {first}", *(f"{n:,} of {variant}" for variant, n in others)])
