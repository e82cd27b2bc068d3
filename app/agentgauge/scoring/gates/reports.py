"""Writes a gate's result beside a verdict, as Markdown for a pull request, and as JUnit XML."""

import re
from xml.etree import ElementTree

from agentgauge.scoring.gates.checks import Check
from agentgauge.scoring.gates.gate import Gate
from agentgauge.scoring.gates.runner import GateOutcome
from agentgauge.scoring.results import Verdict
from agentgauge.scoring.scores.readings import told_apart
from agentgauge.wording import count, number, visible

# A comment on a pull request holds about 65,000 characters.
_MOST_ROWS = 50
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&~$#]")
_NOT_XML = re.compile("[^\t\n\r -~\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_TITLES = {
    "score": "{} has a score",
    "fail_under": "{} scores enough",
    "regression": "{} is no worse than the baseline",
    "require": "{} keeps its limits",
    "failed_runs": "No run diverged or crashed",
}
_OUTCOMES: dict[GateOutcome, tuple[str, str]] = {
    "passed": ("✅", "Gate passed"),
    "failed": ("❌", "Gate failed"),
    "cannot_tell": ("⚠️", "Gate cannot tell"),
}


def title_of(gate: Gate) -> str:
    return _OUTCOMES[gate.outcome][1]


def explanation(check: Check) -> str:
    """Return the check's message, then the leaf in its raw unit and where it is worst."""
    if check.needs:
        return f"{check.message} {check.needs}"
    unscaled = check.raw == check.score and not check.unit
    reading = f" {check.reading}." if check.reading and not unscaled else ""
    if check.worst is None:
        return check.message + reading
    subject = "It" if reading or check.worst.leaf == check.node else check.worst.leaf
    return f"{check.message}{reading} {subject} is worst in {check.worst.words()}."


def beside_verdict(gate: Gate, verdict: Verdict) -> str:
    """Return the headline of a verdict on the gate's two builds, with the gate's result where that is news."""
    failed = [check for check in gate.checks if check.outcome == "failed" and gate.outcome == "failed"]
    if gate.outcome == "cannot_tell" and gate.score is not None:
        return f"{verdict.headline} The gate cannot tell: {next(c for c in gate.checks if c.needs).message}"
    if gate.score is None or verdict.winner == (gate.baseline if failed else gate.candidate):
        return verdict.headline
    if not failed:
        return f"{verdict.headline} {gate.candidate} {'still ' if verdict.winner else ''}passes the gate."
    # The verdict tells of the root, so a leaf's failure says more.
    check = min(failed, key=lambda check: check.node == gate.node)
    cause = (
        f"{check.reading}{f' in {check.scenario}' if check.scenario else ''}."
        if check.reading
        else check.message
    )
    return f"{gate.candidate} fails the gate: {cause} {verdict.headline}"


def _plain(text: str) -> str:
    """Escape users' text, so that it cannot turn into Markdown, a new line, a terminal's command or a mention."""
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", visible(" ".join(text.split()))).replace("@", "@<!-- -->")


def markdown(gate: Gate) -> str:
    against = f" against {gate.baseline}" if gate.baseline else ""
    title = f"{title_of(gate)}: {gate.candidate}{against}"
    failures = [explanation(check) for check in gate.checks if check.outcome == "failed" or check.needs]
    blocks = [
        f"## {_OUTCOMES[gate.outcome][0]} {_plain(title)}",
        f"**{_plain(gate.headline)}**",
        _bullets(failures),
        _table(gate),
        f"### Warnings\n\n{_bullets(list(gate.warnings))}" if gate.warnings else "",
        _plain(f"Scored by AgentGauge with the tree {gate.tree}."),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bullets(texts: list[str]) -> str:
    more = [f"{len(texts) - _MOST_ROWS:,} more."] if len(texts) > _MOST_ROWS else []
    return "\n".join(f"- {_plain(text)}" for text in [*texts[:_MOST_ROWS], *more])


def _table(gate: Gate) -> str:
    checks = [check for check in gate.checks if check.kind == "regression" and check.scenario != "*"]
    checks.sort(key=lambda check: check.outcome != "failed")
    if not checks:
        return ""
    rows = [
        ["Node", gate.baseline or "", gate.candidate, "Score", "Result"],
        ["---", "--:", "--:", "--:", "---"],
    ]
    for check in checks[:_MOST_ROWS]:
        raws = (f"{raw} {check.unit or ''}" for raw in told_apart(check.baseline_raw, check.raw))
        result = {"passed": "passed", "failed": "❌ worse", "skipped": "not judged"}[check.outcome]
        scores = f"{number(check.baseline_score)} → {number(check.score)}"
        node = f"{check.node} in {check.scenario}" if check.scenario else check.node
        rows.append([node, *(raws if check.raw is not None else ("", "")), scores, result])
    table = "\n".join(f"| {' | '.join(map(_plain, row))} |" for row in rows)
    return table + (f"\n\nAnd {count(len(checks) - _MOST_ROWS, 'more node')}." if checks[_MOST_ROWS:] else "")


def _case_name(check: Check) -> str:
    if check.needs and check.kind != "regression":
        return "Every run has ended" if check.kind == "failed_runs" else "The baseline can be compared with"
    where = {None: "", "*": " in any scenario"}.get(check.scenario, f" in {check.scenario}")
    return _TITLES[check.kind].format(check.node) + where


def junit(gate: Gate) -> str:
    """Write JUnit XML with one test case for each check.

    Names leave out the builds, so that a CI server can follow each case. What keeps the gate from telling is an
    error, since a CI server shows a skipped case as green.
    """
    outcomes = ["error" if check.needs else check.outcome for check in gate.checks]
    totals = {
        "tests": str(len(outcomes)),
        "failures": str(outcomes.count("failed")),
        "errors": str(outcomes.count("error")),
        "skipped": str(outcomes.count("skipped")),
    }
    suites = ElementTree.Element("testsuites", totals, name="AgentGauge")
    suite = ElementTree.SubElement(suites, "testsuite", totals, name=gate.tree)
    properties = ElementTree.SubElement(suite, "properties")
    for role, name in (("candidate", gate.candidate), ("baseline", gate.baseline)):
        if name is not None:
            ElementTree.SubElement(properties, "property", name=role, value=name)
    for check in gate.checks:
        name = _case_name(check)
        case = ElementTree.SubElement(suite, "testcase", classname=f"agentgauge.{check.kind}", name=name)
        if check.outcome == "failed":
            failure = ElementTree.SubElement(case, "failure", message=check.message, type=check.kind)
            failure.text = explanation(check)
        elif check.needs:
            ElementTree.SubElement(
                case, "error", message=check.message, type="cannot_tell"
            ).text = explanation(check)
        elif check.outcome == "skipped":
            ElementTree.SubElement(case, "skipped", message=check.message)
    ElementTree.SubElement(suite, "system-out").text = "\n".join((gate.headline, *gate.warnings))
    ElementTree.indent(suites)
    body = _NOT_XML.sub("\ufffd", ElementTree.tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
