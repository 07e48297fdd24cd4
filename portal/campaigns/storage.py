"""Bytes, stored under their digest through Django's storage API."""

import hashlib

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def put(data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    path = _path(digest)
    if default_storage.exists(path) and default_storage.size(path) != len(data):
        # A crash or a full disk cut it short, or another request is writing it. Whoever is still
        # writing keeps their handle, and we store the same bytes.
        default_storage.delete(path)
    if not default_storage.exists(path):
        saved = default_storage.save(path, ContentFile(data))
        if saved != path:
            default_storage.delete(saved)
    return digest


def get(digest: str) -> bytes:
    with default_storage.open(_path(digest)) as stream:
        data: bytes = stream.read()
    return data


def _path(digest: str) -> str:
    return f"{digest[:2]}/{digest}"
