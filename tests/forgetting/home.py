"""Search every byte of a folder, and forget as another process would."""

import io
import json
import re
import zipfile
import zlib
from contextlib import suppress
from urllib.parse import quote

import numpy as np

from tools.forgetting.erasing import forget
from tools.forgetting.traces import Target


def holding(folder, *markers):
    """The files with any of these words or vectors, however spelt and packed."""
    texts = [marker for marker in markers if isinstance(marker, str)]
    needles = {needle for text in texts for needle in _spellings(text)}
    vectors = (marker for marker in markers if not isinstance(marker, str))
    files = (path for path in folder.rglob("*") if path.is_file())
    return [name for each in vectors for name in files_with_vector(each, folder)] + sorted(
        str(path.relative_to(folder))
        for path in files
        for layers in [[str(path.relative_to(folder)).encode(), *_layers(path.read_bytes())]]
        if any(needle in layer for layer in layers for needle in needles)
    )


def files_with_vector(vector, folder):
    """The files with its first numbers at any offset, as they are or scaled to length 1."""
    wanted = [vector[:6], vector[:6] / np.linalg.norm(vector)]

    def has(content):
        for offset in range(4):
            numbers = np.frombuffer(content, "<f4", (len(content) - offset) // 4, offset)
            for start in wanted:
                places = np.flatnonzero(np.abs(numbers[:-6] - start[0]) < 1e-6)
                if any(np.allclose(numbers[at : at + 6], start, atol=1e-6) for at in places):
                    return True
        return False

    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size > 32)
    with np.errstate(all="ignore"):
        return [path.name for path in files if has(path.read_bytes())]


def forget_runs(parts, logs):
    return forget(parts, lambda planner: planner.runs([log.id for log in logs]))[0]


def forget_sources(parts, target):
    return forget(parts, lambda planner: planner.sources(Target(str(target))))[0]


def _spellings(marker):
    cases = {marker, marker.lower()}
    texts = {*cases, *map(quote, cases), *(json.dumps(text)[1:-1] for text in cases)}
    texts |= {text.encode("ascii", "xmlcharrefreplace").decode() for text in cases}
    return {text.encode(code) for text in texts for code in ("utf-8", "utf-16-le", "utf-16-be")}


def _layers(content):
    yield content
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from _layers(archive.read(name))
    # Streams of zlib and gzip, as in a PDF, a PNG or a database's blob.
    for start in re.finditer(b"\x78[\x01\x5e\x9c\xda]|\x1f\x8b\x08", content):
        with suppress(zlib.error):
            yield zlib.decompressobj(47).decompress(memoryview(content)[start.start() :])
