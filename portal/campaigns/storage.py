"""Bytes, stored under their digest through Django's storage API."""

import hashlib
from typing import IO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def put(data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    if _size(_path(digest)) != len(data):
        # Either storage replaces a file in one step, so two who store the same bytes do no harm.
        default_storage.save(_path(digest), ContentFile(data))
    return digest


def get(digest: str) -> bytes:
    with opened(digest) as stream:
        return stream.read()


def opened(digest: str) -> IO[bytes]:
    """For what may be too large for memory."""
    return default_storage.open(_path(digest))


def _size(path: str) -> int | None:
    try:
        return default_storage.size(path)
    except FileNotFoundError:
        return None


def _path(digest: str) -> str:
    return f"{digest[:2]}/{digest}"
