"""The API against its OpenAPI schema. SCHEMA_EXAMPLES=200 looks deeper than the suite does."""

import os

import hypothesis
import pytest
import requests
import schemathesis
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from tests.access.table import LINES

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", "4"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def overrides():
    """A made-up sweep is played only if it is tiny."""
    return {"max_sweep_agent_steps": 100_000}


@pytest.fixture
def schema(url):
    # A made-up token would have every request refused by the guard.
    config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    return schemathesis.openapi.from_url(f"{url}/openapi.json", config=config)


def test_accepted_requests_are_answered_as_the_schema_says(world, schema):
    faults = []
    for line, operation in _operations(schema):
        reply = world.send(line, "rater" if line.rule == "author" else "admin")
        reply.request.read()
        case = operation.Case(path_parameters=line.path_values(world.ours))
        faults += _faults(case, reply)
        world.keeper.put_back()
    assert not faults, "\n".join(faults)


def test_made_up_requests_get_no_500_and_no_answer_outside_the_schema(world, schema):
    faults = []
    with requests.Session() as session:
        session.trust_env = False
        for line, operation in {line.route: (line, op) for line, op in _operations(schema)}.values():
            headers = world.headers[{"author": "rater", "admin": "admin"}.get(line.rule, "owner")]
            for case in _cases(operation, line.path_values(world.ours)):
                reply = case.call(session=session, headers=headers | {"Connection": "close"})
                assert reply.status_code != 401, line
                faults += _faults(case, reply)
                if line.method != "GET" and reply.status_code < 400:
                    world.keeper.put_back()
    assert not faults, "\n".join(faults)


def _operations(schema):
    described = {
        (op.method.upper(), op.path): op for op in (found.ok() for found in schema.get_all_operations())
    }
    assert described.keys() <= {line.route for line in LINES}
    return [(line, described[line.route]) for line in LINES if line.route in described]


def _cases(operation, real):
    """Generate valid and invalid requests for a route.

    Three in four have real ids in their path, to get past the 404.
    """
    cases = []

    @hypothesis.settings(
        max_examples=EXAMPLES,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]))
    def collect(case):
        if len(cases) % 4 < 3:
            case.path_parameters = dict(real)
        cases.append(case)

    collect()
    return cases


def _faults(case, reply):
    try:
        case.validate_response(reply, checks=CHECKS)
    except FailureGroup as failed:
        asked = f"{case.method} {case.formatted_path} {case.query} {case.body!r:.300}"
        return [f"{asked}: {failure.title} {failure.message:.400}" for failure in failed.exceptions]
    return []
