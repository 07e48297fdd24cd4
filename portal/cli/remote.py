"""What the commands that talk to a site share: their flags and their client."""

import argparse
import os
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from portal.cli.common import Command
from portal.cli.output import print_json, say
from tasks.problems import Place, Problem, Refused

if TYPE_CHECKING:
    from portal.cli.client import Client

Json = dict[str, Any]


class WrongCall(Refused):
    """The flags do not say enough, or name what is not there."""


def add_site_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--url", "--server", type=text, help="the site's address (default: $FORMALRUN_URL)"
    )
    parser.add_argument("--token", help="your API token (default: $FORMALRUN_TOKEN)")
    parser.add_argument("--campaign", metavar="SLUG", help="needed only if several fit")
    parser.add_argument("--json", action="store_true", help="print the answer as a line of JSON")


def text(argument: str) -> str:
    """An argument that can be sent: a shell may pass bytes that are not text."""
    argument.encode()
    return argument


def with_client(command: Callable[[argparse.Namespace, "Client"], int | None]) -> Command:
    """Gives a command its client, and prints a refusal as `--json` asks."""

    @wraps(command)
    def run(options: argparse.Namespace) -> int | None:
        from portal.cli.client import Client

        url = options.url or os.environ.get("FORMALRUN_URL", "")
        token = options.token or os.environ.get("FORMALRUN_TOKEN", "")
        try:
            with Client(url.strip(), token.strip()) as client:
                return command(options, client)
        except Refused as refusal:
            if options.json:
                print_json({"problems": [problem.as_json() for problem in refusal.problems]})
            else:
                say(str(refusal))
            return 2 if isinstance(refusal, WrongCall) else 1

    return run


def as_problem(given: Json) -> Problem:
    """A problem that the site has already worded."""
    place = Place(given["file"] or "", given["line"], given["item"] or "", given["field"] or "")
    return Problem(given["code"], "{message}", place, {"message": given["message"]})
