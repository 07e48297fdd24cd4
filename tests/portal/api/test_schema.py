import io
import json
import re

import jsonschema
import pytest
from django.contrib.staticfiles import finders
from django.core.management import call_command
from django.urls import reverse

from portal.api.urls import ROUTES
from tests.portal.access.api import routes
from tests.portal.api.calls import API
from tests.portal.world import GOLD_SPANS, spans_file


@pytest.fixture(scope="module")
def schema():
    out = io.StringIO()
    call_command("spectacular", "--validate", "--fail-on-warn", "--format=openapi-json", stdout=out)
    return json.loads(out.getvalue())


def test_the_schema_is_valid_and_has_every_route(schema):
    assert len(schema["paths"]) == len(ROUTES) - 1  # all but its own
    upload = schema["components"]["schemas"]["UploadRequest"]
    assert upload["required"] == ["file"]
    assert upload["properties"]["file"]["items"]["format"] == "binary"


def test_the_answers_are_as_the_schema_says(world, ours, schema):
    world.run = world.send(spans_file([(7110, 7104), *GOLD_SPANS[1:]]))
    checked = 0
    for route in routes(world):
        response = ours.get(route.url)
        paths = [p for p in schema["paths"] if re.fullmatch(re.sub("{.*?}", "[^/]+", p), route.url)]
        if route.method == "get" and paths and response["Content-Type"] == "application/json":
            answers = schema["paths"][paths[0]]["get"]["responses"]
            said = answers["200" if response.status_code == 200 else "4XX"]
            shape = {**said["content"]["application/json"]["schema"], **schema}
            jsonschema.validate(response.json(), with_nulls(shape))
            checked += 1
    assert checked > 10


def with_nulls(shape):
    """OpenAPI's `nullable`, as JSON Schema says it."""
    if not isinstance(shape, dict):
        return shape
    inner = {key: with_nulls(value) for key, value in shape.items()}
    return {"anyOf": [inner, {"type": "null"}]} if shape.get("nullable") else inner


def test_the_site_serves_the_schema_to_anyone(client, schema):
    assert client.get(f"{API}schema/").json()["paths"].keys() == schema["paths"].keys()


def test_the_page_loads_only_what_the_site_serves(client, db):
    page = client.get(API).text
    sources = re.findall(r'<(?:script|link)[^>]* (?:src|href)="([^"]+)"', page)
    assert any("swagger-ui-bundle" in source for source in sources)
    assert all(finders.find(source.removeprefix("/static/")) for source in sources)
    assert reverse("api-schema") in page
