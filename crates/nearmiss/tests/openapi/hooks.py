"""What schemathesis cannot learn from the OpenAPI description."""

import json

import schemathesis
from hypothesis import strategies as st

# Names that the served index has, so that requests get past "not found".
KNOWN = {
    "repo": ["code"],
    "path": ["main.rs", "endurance", "endurance/mod.rs"],
    "name": ["run", "Tally", "Taly"],
    "q": ["run", "Taly", "main.rs:3", r"fn \w+"],
    "rev": ["HEAD"],
    "lang": ["rust"],
}


@schemathesis.hook
def flatmap_query(context, query):
    if not isinstance(query, dict):
        return st.just(query)
    return st.fixed_dictionaries({name: choices(name, value) for name, value in query.items()})


def choices(name, value):
    # An empty or missing value may be the point of a negative case.
    known = KNOWN.get(name, []) if value and isinstance(value, str) else []
    return st.sampled_from([*known, *known, *known, value])


@schemathesis.deserializer("application/x-ndjson")
def last_event(context, response):
    return [json.loads(line) for line in response.content.splitlines()][-1]


@schemathesis.check
def refusals_have_a_cause_that_no_schema_can_state(context, response, case):
    """Stands in for positive_data_acceptance: a valid string need not be a valid query."""
    if case.meta and case.meta.generation.mode.is_positive and response.status_code == 400:
        error = response.json()["error"]
        # These limits are on one parameter against another.
        is_relative = error["message"].startswith(("offset: ", "end: it comes before"))
        assert error["code"] == "bad_query" or is_relative, error
