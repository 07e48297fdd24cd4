"""`formalrun assess`: has a model grade a round's units, from the organizers' machine."""

import argparse
import json
import os
import re
import signal
from typing import Any

from portal.cli.common import Commands, add_command

TOKEN_VARIABLE = "FORMALRUN_ASSESS_TOKEN"
# Not OPENAI_API_KEY, which would then go to whatever endpoint is named.
KEY_VARIABLE = "FORMALRUN_ENDPOINT_KEY"
USUAL_PARAMETERS = {"temperature": 0}
OUR_PARAMETERS = ("model", "messages", "stream", "n")
MOST_PARALLEL = 64


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "assess", assess)
    parser.epilog = f"If the endpoint needs a key, put it in ${KEY_VARIABLE}."
    parser.add_argument(
        "--url", default=os.environ.get("FORMALRUN_URL"), help="the site (default: $FORMALRUN_URL)"
    )
    parser.add_argument("--token", help=f"the model's token (default: ${TOKEN_VARIABLE})")
    parser.add_argument(
        "--endpoint", metavar="URL", help="an OpenAI-compatible API, up to and including its /v1"
    )
    parser.add_argument("--model", required=True, metavar="NAME", help="as the endpoint calls it")
    parser.add_argument(
        "--parameter",
        type=_parameter,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="for each request, such as max_tokens=500; null leaves one out (default: "
        "temperature=0)",
    )
    parser.add_argument("--limit", type=_count, metavar="N", help="ask about at most N units")
    parser.add_argument(
        "--parallel", type=_count, default=4, metavar="N", help="requests at once (default: 4)"
    )
    parser.add_argument(
        "--timeout", type=_count, default=300, metavar="SECONDS", help="for a reply (default: 300)"
    )
    parser.add_argument(
        "--retry-failures", action="store_true", help="ask again where the model gave no grade"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="print one prompt and the number of requests"
    )


def assess(options: argparse.Namespace) -> int:
    """Have a model grade a round's units, through an OpenAI-compatible endpoint."""
    from portal.cli.assess_loop import Assessment
    from portal.cli.chat_endpoint import ChatEndpoint
    from portal.cli.client import Client

    token = (options.token or os.environ.get(TOKEN_VARIABLE, "")).strip()
    key = os.environ.get(KEY_VARIABLE, "").strip()
    given = USUAL_PARAMETERS | dict(options.parameter)
    parameters = {name: value for name, value in given.items() if value is not None}
    setup = {"model": options.model, "parameters": parameters}
    if mistake := _mistake_in(options, token, key, json.dumps(setup)):
        options.parser.error(mistake)
    for stop in (signal.SIGINT, signal.SIGTERM):  # a shell's background job ignores the first
        signal.signal(stop, signal.default_int_handler)
    with Client(options.url, token) as site:
        assessment = Assessment(site, setup, options.retry_failures, options.limit)
        if options.dry_run:
            assessment.show_plan()
            return 0
        with ChatEndpoint(options.endpoint, key, options.timeout) as endpoint:
            return assessment.run(endpoint, options.parallel)


def _mistake_in(options: argparse.Namespace, token: str, key: str, setup: str) -> str:
    from portal.cli.chat_endpoint import is_secret

    if not (options.url and token):
        return f"give --url, and --token or ${TOKEN_VARIABLE}"
    if not (options.endpoint or options.dry_run):
        return "give --endpoint, such as http://127.0.0.1:11434/v1"
    if options.parallel > MOST_PARALLEL:
        return f"--parallel is at most {MOST_PARALLEL}"
    if not re.fullmatch(r"[!-~]*", key):
        return f"${KEY_VARIABLE} has a space or another character that no key has"
    if key == token:
        return f"${KEY_VARIABLE} is for the endpoint's key, and --token for the site's token"
    if token in setup or (is_secret(key) and key in setup):
        return "--model and --parameter go to the site and the endpoint, so they take no secret"
    return ""


def _parameter(text: str) -> tuple[str, Any]:
    name, sign, value = text.partition("=")
    if not (name and sign) or name in OUR_PARAMETERS:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, but not {', '.join(OUR_PARAMETERS)}")
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)
