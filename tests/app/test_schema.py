"""Requests made up from the OpenAPI schema, about a real dataset and run."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from somscope_app.api.app import Api
from somscope_app.config import Config

schema = schemathesis.openapi.from_dict(Api(Config()).openapi())
schema.config.phases.coverage.enabled = False
schema.config.generation.update(modes=list(schemathesis.GenerationMode))


@pytest.fixture(scope="module")
def ids(server, table):
    dataset = server.upload(table)
    yield {"dataset_id": dataset["id"], "run_id": server.train(dataset)["id"]}
    server.call("DELETE", f"/datasets/{dataset['id']}?with_runs=true")


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/runs/{run_id}/page", r'{"search": "\ud800"}'),
        ("PATCH", "/datasets/{dataset_id}", r'{"reading": {"missing": ["\ud800"]}}'),
        ("PATCH", "/datasets/{dataset_id}", r'{"\ud800": 1}'),
        ("PATCH", "/datasets/{dataset_id}", '{"columns": {"x0": {"weight": NaN}}}'),
        ("POST", "/runs", "{"),
    ],
)
def test_json_that_no_generator_makes_is_refused(server, ids, refused, method, path, body):
    headers = {"content-type": "application/json"}
    refused(server.api.request(method, path.format(**ids), content=body, headers=headers), 422)


@schema.parametrize()
@settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 4)),
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
def test_no_request_breaks_the_server(case, server, ids):
    if case.method != "DELETE":
        case.path_parameters.update({name: ids[name] for name in ids if name in case.path})
    if isinstance(case.body, dict) and "dataset_id" in case.body:
        case.body["dataset_id"] = ids["dataset_id"]
    response = case.call(base_url=server.url, headers=server.headers)
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    case.validate_response(response, checks=checks)
    if response.status_code == 202:
        server.call("DELETE", f"/runs/{response.json()['id']}")
