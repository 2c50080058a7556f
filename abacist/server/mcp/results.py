"""A tool's result. Some clients read only its content and some only its structured content, so each has it all."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from mcp.types import (
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ImageContent,
    TextContent,
    TextResourceContents,
)

from abacist.sandbox import File
from abacist.server.narration import IMAGE_TYPES


def tool_result(
    text: str, fields: dict[str, Any], *, is_error: bool = False, files: Sequence[File] | None = None, most_kb: int = 0
) -> CallToolResult:
    """Files come whole while they fit in `most_kb` together, since they may land in the caller's context."""
    room, described, blocks = most_kb * 2**10, [], []
    for file in files or ():
        if len(file.data) > room:
            note = f"{file.name} has {len(file.data) // 2**10 + 1:,} KiB, and wasn't sent. Raise `max_files_kb`."
            described.append({"name": file.name, "media_type": file.media_type, "note": note})
            blocks.append(_text(note))
        else:
            room -= len(file.data)
            described.append(_described(file))
            blocks.append(_block(described[-1]))
    fields = fields | ({} if files is None else {"files": described})
    return CallToolResult(content=[_text(text), *blocks], structured_content=fields, is_error=is_error)


def _described(file: File) -> dict[str, str]:
    """In the form that the tools take a file in."""
    if file.media_type not in IMAGE_TYPES and b"\0" not in file.data:
        with suppress(UnicodeDecodeError):
            return {"name": file.name, "media_type": file.media_type, "text": file.data.decode()}
    return file.to_dict()


def _block(file: dict[str, str]) -> ContentBlock:
    uri, kind = f"abacist://files/{quote(file['name'])}", file["media_type"]
    if kind in IMAGE_TYPES:
        return ImageContent(data=file["base64"], mime_type=kind)
    if "text" in file:
        return EmbeddedResource(resource=TextResourceContents(uri=uri, mime_type=kind, text=file["text"]))
    return EmbeddedResource(resource=BlobResourceContents(uri=uri, mime_type=kind, blob=file["base64"]))


def _text(text: str) -> ContentBlock:
    return TextContent(text=text.encode(errors="replace").decode())
