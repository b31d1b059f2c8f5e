import struct
import zipfile
from io import BytesIO

import pytest

from tools.reading.archives import pack, unpack
from utils.errors import ReadError


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := BytesIO(), "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_pictures_are_never_unpacked_and_do_not_count():
    body = zipped({"mimetype": "book", "a.xml": "<a/>", "media/b.png": bytes(5000)})
    parts = {"mimetype": b"book", "a.xml": b"<a/>", "media/b.png": b""}
    assert unpack(body, 1000) == unpack(pack(parts)) == parts


def test_a_bomb_is_refused_even_if_it_lies_about_its_size():
    bomb = zipped({"a.xml": " " * 200_000})
    with pytest.raises(ReadError, match=r"unpacks to more than 0\.1 MB"):
        unpack(bomb, 100_000)
    for stated in (0, 100):
        with pytest.raises(ReadError, match="broken"):
            unpack(bomb.replace(struct.pack("<I", 200_000), struct.pack("<I", stated)))


def test_too_many_parts_and_packing_that_cannot_be_bounded_are_refused():
    with pytest.raises(ReadError, match="10,000 parts"):
        unpack(pack({f"{number}.png": b"" for number in range(10_001)}))
    with pytest.raises(ReadError, match="broken"):
        unpack(zipped({"a.xml": "<a/>"}, zipfile.ZIP_BZIP2))
