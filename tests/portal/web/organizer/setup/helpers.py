from django.urls import reverse

from tests.portal.world import as_upload


def drop(client, *files, slug="made-up"):
    return client.post(reverse("quickstart", args=[slug]), {"file": list(map(as_upload, files))})


def send(client, url, **changes):
    """The review page's form, as a browser would send it."""
    context = client.get(url).context
    fields = [*context["options"], *context["form"]]
    data = {field.html_name: field.value() for field in fields if field.value() is not None}
    if phase := context["campaign"].phases.first():
        data["phase"] = phase.pk
    return client.post(url, data | changes)
