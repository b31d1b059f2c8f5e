"""Open the ZIP archive of an Office file or an e-book, and refuse one that is a bomb."""

import re
import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from utils.errors import LastingReadError, ReadError

BROKEN = "The file is broken or incomplete. Save or download it again."
ENCRYPTED = "The file is encrypted. Save a copy without the password."
# A tree takes about ten times the memory of its XML.
MOST_BYTES = 50_000_000
_MOST_PARTS = 10_000
_TEXT = re.compile(r"\.(?:xml|rels|x?html?|opf|css)|^[^.]*$|^xl/(?:worksheets/)?\w+\.bin$", re.I)


def unpack(body: bytes, most: int = MOST_BYTES) -> dict[str, bytes]:
    """The parts by name, with `most` bytes of text. Pictures are left empty. Raises ReadError."""
    try:
        archive = ZipFile(BytesIO(body))
        parts = dict.fromkeys(archive.namelist(), b"")
        texts = [part for part in archive.infolist() if _TEXT.search(part.filename)]
        if len(parts) > _MOST_PARTS or sum(part.file_size for part in texts) > most:
            raise LastingReadError(
                f"The file unpacks to more than {most / 1e6:g} MB of text or {_MOST_PARTS:,} "
                "parts. Split it, unless it is an archive bomb."
            )
        for part in texts:
            if part.flag_bits & 1:
                raise LastingReadError(ENCRYPTED)
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others unpack all at once.
                raise ReadError(BROKEN)
            # The stated size may be false. Only a read of so many bytes stops unpacking there.
            parts[part.filename] = archive.open(part).read(part.file_size or 1)
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise ReadError(BROKEN) from error
    return parts


def pack(parts: dict[str, bytes]) -> bytes:
    """An archive of these parts. `pack(unpack(body))` is safe to hand to a library."""
    with ZipFile(copy := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return copy.getvalue()
