"""Stored files in an S3 bucket."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import ContentFile
from storages.backends.s3 import S3Storage

CLIENT = Config(
    connect_timeout=3,
    read_timeout=20,
    retries={"mode": "standard", "total_max_attempts": 2},
    s3={"addressing_style": "path"},
    signature_version="s3v4",
    defaults_mode="legacy",  # "auto" would ask a metadata service where it is
    # Many servers other than Amazon's lack the newer checksums.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(errno.EIO, f"S3: {error}") from error


class BucketStorage(S3Storage):  # type: ignore[misc]
    """Fails as a folder does, with OSError. Objects get no ACL, so only the keys can read them."""

    def __init__(self, **options: Any) -> None:
        in_one_thread = TransferConfig(use_threads=False)
        super().__init__(client_config=CLIENT, transfer_config=in_one_thread, **options)

    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> "ContentFile[bytes]":
        with super()._open(name, mode) as lazy:
            return ContentFile(lazy.read(), name)

    @_as_os_error()
    def _save(self, name: str, content: Any) -> str:
        return str(super()._save(name, content))

    @_as_os_error()
    def size(self, name: str) -> int:
        return int(super().size(name))

    @_as_os_error()
    def exists(self, name: str) -> bool:
        return bool(super().exists(name))

    @_as_os_error()
    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        folders, files = super().listdir(name)
        return folders, files

    @_as_os_error()
    def delete(self, name: str) -> None:
        super().delete(name)

    def url(self, name: str, *arguments: Any, **options: Any) -> str:
        raise NotImplementedError("Files leave through the site, which checks who is asking.")
