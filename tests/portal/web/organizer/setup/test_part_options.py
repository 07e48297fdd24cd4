"""Options for one part on the settings page and in campaign.toml, and tasks from before them."""

from portal.campaigns.models import Basis, Task
from tasks.reading.files import File

GOLD = [File(f"gold_{part}.csv", b"id,reference\n1,It rains.\n") for part in ("de", "nl")]


def save(world, task, **changes):
    client, url = world.client("organizer"), task.url("task-settings")
    form = client.get(url).context["form"]
    shown = {field.name: field.value() for field in form if field.value() is not None}
    response = client.post(url, shown | changes)
    task.refresh_from_db()
    return response


def test_an_option_for_a_part_is_saved_exported_and_removed(world):
    task = world.add_task("texts", "generation", GOLD)
    first = task.basis
    for wrong in ("nfkc=true", "nl.id=x", "nl.nfkc=x", "fr.nfkc=true", "nl.nfkc=1\nnl.nfkc=0"):
        assert save(world, task, part_options=wrong).status_code != 302
    save(world, task, part_options="nl.nfkc = yes\r\n\r\n")
    assert "|nl.nfkc:True|" in task.basis.signature
    save(world, task, title="Kept")
    signature = task.basis.signature
    save(world, task, part_options="")
    assert task.basis == first
    save(world, task, part_options="nl.nfkc=true")
    assert world.exported_and_imported(task)[1].basis.signature == signature


def test_a_task_that_was_stored_without_the_added_options_keeps_its_basis(world):
    task = world.add_task("texts", "generation", GOLD)
    old = {k: v for k, v in task.options.items() if f"|{k}:" in task.basis.signature}
    assert task.options.keys() - old.keys() >= {"tags", "columns", "records", "aligned"}
    Task.objects.filter(pk=task.pk).update(options=old)
    Basis.objects.filter(pk=task.basis_id).update(options=old)
    save(world, task, title="Renamed")
    assert (task.title, task.basis.options, task.basis.is_outdated) == ("Renamed", old, False)
