"""The requests that the assessor's screen makes."""

import json
import re
import time

from django.test import Client
from django.urls import reverse


class Screen:
    def __init__(self, client, url):
        self.client, self.url = client, url

    @classmethod
    def of(cls, client, round):
        return cls(client, reverse("assess-round", args=[round.task.campaign.slug, round.pk]))

    @classmethod
    def by_link(cls, link, client=None):
        client = client or Client()
        return cls(client, client.get(link).url)

    def page(self):
        return self.client.get(self.url)

    def start(self):
        return json.loads(re.search(r'id="screen-start"[^>]*>(.*?)<', self.page().text)[1])

    def entries(self):
        return self.start()["entries"]

    def unit(self, token):
        return self.client.get(f"{self.url}units/{token}/")

    def save(self, *changes, **more):
        body = {"changes": [{"at": int(time.time() * 1000), **change} for change in changes]}
        return self.client.post(f"{self.url}grades/", body, content_type="application/json", **more)
