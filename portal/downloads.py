"""Stored files only ever leave as downloads, so no browser runs what a user uploaded."""

import io

from django.http import FileResponse, Http404

from portal.campaigns.models import FileSet
from tasks.reading.archives import pack


def download(name: str, data: bytes) -> FileResponse:
    return FileResponse(
        io.BytesIO(data), as_attachment=True, filename=name, content_type="application/octet-stream"
    )


def download_files(files: FileSet | None, stem: str) -> FileResponse:
    """One file as it is; several in a zip."""
    if files is None:
        raise Http404
    sent = files.as_sent()
    if len(sent) == 1:
        return download(sent[0].base_name, sent[0].data)
    return download(f"{stem}.zip", pack(sent))
