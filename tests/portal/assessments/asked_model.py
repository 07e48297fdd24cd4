"""The command's side of a model's routes, with no server and no endpoint."""

import json

from django.test import Client
from django.urls import reverse

from portal.assessments.model_assessors import add_model, issue_token


def unit_in(messages):
    return json.loads(messages[-1]["content"].split("\n\n")[1])


def text_under(label, parts):
    return next(part["text"] for part in parts if part["label"].startswith(label))


class AskedModel:
    def __init__(self, round, organizer, name="judge"):
        self.model, self.setup = add_model(round, name, organizer), {"model": "made-up-7b"}
        self.client = Client(
            headers={"Authorization": f"Token {issue_token(self.model, organizer)}"}
        )

    def plan(self, **fields):
        return self.client.post(reverse("model-plan"), self.setup | fields, "application/json")

    def fetch(self, unit):
        return self.client.get(reverse("model-unit", args=[unit]))

    def reply(self, unit, prompt, **fields):
        body = self.setup | {"prompt": prompt, **fields}
        return self.client.post(reverse("model-reply", args=[unit]), body, "application/json")

    def answer(self, answer_for, limit=None, **fields):
        """Reply with `answer_for(the unit's parts)`. Return each failure's code, or `None`."""
        plan, codes = self.plan(**fields).json(), []
        for unit in plan["to_ask"][:limit]:
            text = json.dumps(answer_for(unit_in(self.fetch(unit).json()["messages"])))
            failure = self.reply(unit, plan["prompt"], text=text).json()["failure"]
            codes.append(failure and failure["code"])
        self.model.refresh_from_db()
        return codes
