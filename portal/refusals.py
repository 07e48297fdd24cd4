"""How a page passes on a rule's refusal."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.contrib import messages
from django.http import HttpRequest

from tasks.problems import Problem, Refused


@contextmanager
def refusal_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        for problem in refusal.problems:
            messages.error(request, problem.message)


@contextmanager
def refusal_as_errors(form: forms.BaseForm) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        for problem in refusal.problems:
            field = problem.place.field
            form.add_error(field if field in form.fields else None, problem.message)


@contextmanager
def refusal_as_problems() -> Iterator[list[Problem]]:
    """The list stays empty unless the block is refused."""
    problems: list[Problem] = []
    try:
        yield problems
    except Refused as refusal:
        problems += refusal.problems
