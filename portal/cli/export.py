"""`formalrun export`."""

from portal.cli.common import Commands


def add_commands(commands: Commands) -> None:
    pass
