"""What the commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from tasks.problems import Refused
from tasks.reading.text import codec_name

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Command = Callable[[argparse.Namespace], int | None]


def add_command(commands: Commands, name: str, command: Command) -> argparse.ArgumentParser:
    """The command's docstring is its help."""
    parser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
    parser.set_defaults(command=command, parser=parser)
    return parser


def add_group(commands: Commands, name: str, summary: str) -> Commands:
    parser = commands.add_parser(name, help=summary, description=summary)
    return parser.add_subparsers(title="commands", metavar="COMMAND", required=True)


def add_encoding(parser: argparse.ArgumentParser, files: str, flag: str = "--encoding") -> None:
    parser.add_argument(
        flag,
        type=_encoding,
        default="",
        metavar="NAME",
        help=f"for {files} not in Unicode, such as cp932 or windows-1252",
    )


def _encoding(name: str) -> str:
    try:
        return codec_name(name)
    except Refused as refusal:
        raise argparse.ArgumentTypeError(str(refusal)) from refusal


def add_data_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data-dir",
        type=Path,
        metavar="DIR",
        help="the site's folder (default: $FORMALRUN_DATA_DIR, or ./formalrun-data)",
    )
