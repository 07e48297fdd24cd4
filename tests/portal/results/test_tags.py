"""A tag's values come from the gold, so only those who see the whole results see them."""

import pytest
from django.urls import reverse

from tasks.reading.files import File

GOLD = [File("gold.csv", b"id,domain,label\n1,zoology,a\n2,zoology,b\n3,law,a\n4,law,b\n")]


@pytest.mark.parametrize("feedback", ["embargo", "subset", "live"])
def test_a_tags_values_are_shown_only_with_the_whole_results(world, feedback):
    fields = {"options": {"tags": "domain"}, "feedback": feedback, "subset": ["1", "3"]}
    task = world.add_task("labels", "classification", GOLD, **fields)
    run = world.send(File("run.json", b'{"1": "a", "2": "a", "3": "a", "4": "b"}'), task=task)
    client = world.client("teammate")

    def shows(url):
        return b"zoology" in client.get(url, {"view": "tag-domain"}).getvalue()

    results = [task.url(name) for name in ("results", "results-csv", "results-latex")]
    assert list(map(shows, results)) == [feedback == "live"] * 3
    asked = client.get(task.url("api-task-results"), {"measure": "domain=zoology.accuracy"})
    assert (asked.status_code == 200) == (feedback == "live")
    if feedback != "live":
        names = ("task", "significance", "compare-runs", "sheet", "sample", "api-task-results")
        own = (reverse(n, args=[world.campaign.slug, run.pk]) for n in ("run", "run-scores"))
        assert not any(map(shows, [*map(task.url, names), *own]))
