"""The editor's fields: what they show of a node, and the tree that they make once typed in."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from agentgauge.errors import BadInput
from agentgauge.features.trees.pages.common import exact
from agentgauge.records.limits import Limits
from agentgauge.scoring.starter.observed import Observed
from agentgauge.scoring.starter.ranges import span
from agentgauge.scoring.starter.weighing import first_weights
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.files import parse_tree, to_document
from agentgauge.scoring.trees.formula import rename_in_formula
from agentgauge.scoring.trees.scales import Categories, Linear, Piecewise, Reciprocal, Relative, Target
from agentgauge.scoring.trees.tree import Node, Require, Tree
from agentgauge.web.forms import Form
from agentgauge.wording import quoted

Document = dict[str, Any]

_KINDS = {
    Linear: "linear",
    Target: "target",
    Piecewise: "points",
    Categories: "categories",
    Relative: "relative",
    Reciprocal: "reciprocal",
}
_SEPARATORS = re.compile(r"[\s,;]+")
# A larger capacity has too many fields to send before Choquet is even chosen.
_SMALL_CAPACITY = 4
_MOST_NEW_TEXTS = 50


def shown(node: Node, observed: Observed) -> dict[str, Any]:
    """Give every field's value. Those of the scales and aggregators not in use hold a fair starting point."""
    common = {**_texts(node), "optional": node.optional, "ignore_below": exact(node.ignore_below)}
    return common | (_group_fields(node) if edits.is_group(node) else _leaf_fields(node, observed))


def _texts(node: Node) -> dict[str, str]:
    """Give the fields that a browser may not send back to the letter, as it drops spaces and line breaks."""
    return {
        "name": node.name,
        "description": node.description or "",
        "metric": node.metric or "",
        "unit": node.unit or "",
        "agents": ", ".join(node.agents),
        "scenario": ", ".join(node.scenario),
    }


def _leaf_fields(leaf: Node, observed: Observed) -> dict[str, Any]:
    scale, (low, high), require = leaf.scale, span(observed), leaf.require or Require()
    linear = scale if isinstance(scale, Linear) else Linear(low, high)
    half = float(f"{(high - low) / 2:.12g}")
    target = scale if isinstance(scale, Target) else Target(float(f"{low + half:.12g}"), half)
    points = scale.points if isinstance(scale, Piecewise) else sorted([(linear.worst, 0), (linear.best, 1)])
    scored = dict(scale.categories) if isinstance(scale, Categories) else {}
    unscored = [text for text in observed.texts if text not in scored][:_MOST_NEW_TEXTS]
    better = "higher" if linear.best > linear.worst else "lower"
    return {
        "scale": "none" if scale is None else _KINDS[type(scale)],
        "worst": exact(linear.worst),
        "best": exact(linear.best),
        "clamp": linear.clamp,
        "target": exact(target.target),
        "tolerance": exact(target.tolerance),
        "points": "\n".join(f"{exact(raw)}, {exact(score)}" for raw, score in points),
        "categories": [(text, exact(scored.get(text))) for text in (*scored, *unscored, "")],
        "relative": scale.relative if isinstance(scale, Relative) else better,
        "min": exact(require.min),
        "max": exact(require.max),
    }


def _group_fields(group: Node) -> dict[str, Any]:
    size = len(group.children)
    capacity = group.capacity or (edits.additive_capacity(group.children) if size <= _SMALL_CAPACITY else ())
    spelt = (rename_in_formula("x", "x", child.name) for child in group.children)
    return {
        "positions": ", ".join(map(exact, group.positions or range(size, 0, -1))),
        "capacity": [(members, exact(value)) for members, value in capacity],
        "formula": group.formula or f"({' + '.join(spelt)}) / {size}",
    }


def applied(form: Form, tree: Tree, node: Node, limits: Limits) -> Tree:
    """Return the tree with the outline's weights, and with `node` as its fields now describe it."""
    document = to_document(tree)
    for place, each in enumerate(_walk(document["root"])):
        if f"weight.{place}" in form:
            each["weight"] = form.number(f"weight.{place}", f"The weight of {quoted(each['name'])}")
        if each["name"] == node.name and "name" in form:
            each |= _keys(form, node)
    if _retyped(form, "tree_name", tree.name):
        document["name"] = _needed(form, "tree_name", "The tree's name")
    if _retyped(form, "guidance", tree.description or ""):
        document["description"] = form.text("guidance")
    tree = parse_tree(document, limits)
    if node.undecided and not (scored := tree.find(node.name)).undecided:
        tree = edits.put(tree, node.name, replace(scored, weight=first_weights(tree, {node.name})[node.name]))
    if not _retyped(form, "name", node.name):
        return tree
    renamed = replace(tree.find(node.name), name=_needed(form, "name", "A node's name"))
    return edits.checked(edits.put(tree, node.name, renamed), limits)


def _walk(node: Document) -> Iterator[Document]:
    yield node
    for child in node.get("children", ()):
        yield from _walk(child)


def _retyped(form: Form, field: str, before: str) -> bool:
    forms = (before.replace("\r\n", "\n").strip(), re.sub("[\r\n]", "", before).strip())
    return field in form and form.text(field) not in forms


def _needed(form: Form, field: str, what: str) -> str:
    if not form.text(field):
        raise BadInput(f"{what} cannot be empty.", field=field)
    return form.text(field)


def _keys(form: Form, node: Node) -> Document:
    """Read a node's keys from its fields. A key that is None is taken out."""
    keys: Document = {"optional": "optional" in form, "ignore_below": form.text("ignore_below") or None}
    for key, before in _texts(node).items():
        if key != "name" and _retyped(form, key, before):
            listed = [part.strip() for part in form.text(key).split(",") if part.strip()]
            keys[key] = (listed if key in ("agents", "scenario") else form.text(key)) or None
    if node.children:
        return keys | _group_keys(form, node)
    return keys if edits.is_group(node) else keys | _leaf_keys(form)


def _leaf_keys(form: Form) -> Document:
    _needed(form, "metric", "The metric")
    chosen = {
        key: form.text(key) or None for key in ("source", "type", "over_steps", "over_agents", "over_runs")
    }
    limits = {key: form.number(key, "A gate's limit") for key in ("min", "max") if form.text(key)}
    # An undecided leaf has no scale until its texts are scored, or a button gives it one.
    return chosen | {"scale": _scale(form) or None, "require": limits or None}


def _scale(form: Form) -> object:
    match kind := form.text("scale"):
        case "linear":
            ends = {end: form.number(end, f"The {end} value") for end in ("worst", "best")}
            return ends | {"clamp": "clamp" in form}
        case "target":
            return {key: form.number(key, f"The {key}") for key in ("target", "tolerance")}
        case "points":
            lines = (line.strip() for line in form.text("points").splitlines())
            return {"points": [_SEPARATORS.split(line) for line in lines if line]}
        case "categories":
            pairs = zip(form.texts("category"), form.texts("category_score"), strict=False)
            scores = {text: score for text, score in pairs if text and score.strip()}
            return None if "waits" in form and not scores else {"categories": scores}
        case "relative":
            return {"relative": form.text("relative")}
    return kind


def _group_keys(form: Form, group: Node) -> Document:
    aggregate = form.text("aggregate")
    keys: Document = {"aggregate": aggregate, "positions": None, "capacity": None, "formula": None}
    if aggregate == "owa":
        keys["positions"] = [part for part in _SEPARATORS.split(form.text("positions")) if part]
    elif aggregate == "formula":
        keys["formula"] = (
            form.text("formula") if _retyped(form, "formula", group.formula or "") else group.formula
        )
    elif aggregate == "choquet":
        keys["capacity"] = [
            {"of": list(members), "value": form.text(f"capacity.{place}") or value}
            for place, (members, value) in enumerate(
                group.capacity or edits.additive_capacity(group.children)
            )
        ]
    return keys
