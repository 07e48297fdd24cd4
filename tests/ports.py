"""Ports for servers that must be told theirs before they start."""

import socket
import sys
from contextlib import contextmanager


@contextmanager
def reserved_port():
    """Linux hands a bound port to nobody else, yet lets a server that asks for it listen there.

    A port that is merely free now may go to any connection before its server starts.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        if sys.platform != "linux":
            holder.close()
        yield port
