"""Every marked string has its Japanese, with the same placeholders."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from babel.messages.pofile import read_po

from tests.needs import ROOT, lacking
from tests.portal.world import World, as_upload, spans_file

CATALOG = "portal/locale/ja/LC_MESSAGES/django.po"


def messages(root):
    with (root / CATALOG).open("rb") as stream:
        return [message for message in read_po(stream) if message.id]


def last(text):
    return text if isinstance(text, str) else text[-1]


def placeholders(text):
    return set(re.findall(r"\{\w*\}|%\(\w+\)[sd]", last(text)))


def test_no_string_lacks_its_translation(tmp_path):
    if not shutil.which("xgettext"):
        lacking("GNU gettext")
    changing = shutil.ignore_patterns("__pycache__")  # other processes rename files in there
    for folder in ("portal", "tasks", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=changing)
    extract = ["makemessages", "--locale", "ja", "--extension", "html,txt,py"]
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "portal.settings"}
    subprocess.run(
        [sys.executable, "-m", "django", *extract], cwd=tmp_path, env=environment, check=True
    )
    found = messages(tmp_path)
    assert len(found) > 1000
    assert [m.id for m in found if m.fuzzy or not last(m.string)] == [], "run `make messages`"


def test_each_translation_keeps_its_placeholders():
    assert [m.id for m in messages(ROOT) if placeholders(m.id) != placeholders(m.string)] == []


@pytest.mark.django_db
def test_pages_and_problems_follow_the_readers_language():
    world, japanese = World(), {"Accept-Language": "ja"}
    client = world.client("teammate")
    assert "解答シート" in client.get(world.task.url("task"), headers=japanese).text
    upload = {"file": as_upload(spans_file([("x", 2)] * 3))}
    answer = client.post(world.task.url("api-task-runs"), upload, headers=japanese)
    assert "行番号" in answer.json()["problems"][0]["message"]
