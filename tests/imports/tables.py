"""Small tables to import, and what a project then holds."""

METRICS = ["x", "y", "journal.count.fall"]


def table(header, *rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def scores(values, by="seed", metric="x", first=1):
    if not by:
        return table(f"variant,{metric}", *(("A", value) for value in values))
    return table(f"variant,{by},{metric}", *(("A", *row) for row in enumerate(values, first)))


def seen(evidence):
    """Each run's last values, in the order of `METRICS`."""
    found = {unit.key: {} for unit in evidence.runs}
    for one in evidence.samples:
        found[one.unit.key][one.metric.name] = float(one.reduction.table[0, 0])
    rows = [tuple(own[name] for name in METRICS if name in own) for own in found.values()]
    return [row[0] if len(row) == 1 else row for row in sorted(rows)]
