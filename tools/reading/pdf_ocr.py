"""Read the text in a picture, with RapidOCR and the models that come in its package."""

import math
import os
from functools import cache
from statistics import median
from typing import Any

from PIL import Image

from tools.reading.ocr import announce, what_is_missing
from tools.reading.pdf_pages import Span
from tools.reading.pdf_text import UNKNOWN, clean

LONGEST_SIDE = 2000  # In pixels.


def recognise(picture: Image.Image) -> tuple[list[Span], float]:
    """The lines, upright and in type of size 10, and the picture's height at that scale.

    A line that could not be made out, as in a script that the models lack, is UNKNOWN.
    """
    spans, height = _attempt(picture)
    if _doubt(spans) > 0.4:
        return min((spans, height), _attempt(picture.rotate(180)), key=lambda it: _doubt(it[0]))
    return spans, height


def may_hold_text(small: Image.Image) -> bool:
    """A quick look at a small copy, so that a folder of photographs is soon done with."""
    dots = small.resize((64, 64), Image.Resampling.NEAREST)
    commonest = max(dots.point(lambda tone: tone // 16).getcolors(4096) or ())[0]
    grey = sum(dots.convert("HSV").getchannel("S").histogram()[:70])
    if commonest < 0.4 * 4096 and grey < 0.8 * 4096:  # Text stands on paper, or on one colour.
        return False
    return (
        bool(what_is_missing())
        or getattr(_engine()(small, use_rec=False), "boxes", None) is not None
    )


def _doubt(spans: list[Span]) -> float:
    return sum(s.right - s.left for s in spans if UNKNOWN in s.text) / (
        sum(s.right - s.left for s in spans) or 1
    )


def _attempt(picture: Image.Image) -> tuple[list[Span], float]:
    result = _engine()(picture, use_rec=True)
    if not getattr(result, "txts", None):
        return [], 1
    boxes = []  # Each line's middle, its way from start to end, and its height. A point is x + yj.
    for corners in result.boxes:
        a, b, c, d = (complex(*corner) for corner in corners)
        way, across = (d - a, b - a) if abs(d - a) >= 1.5 * abs(b - a) else (b - a, d - a)
        boxes.append(((a + c) / 2 - complex(*picture.size) / 2, way, abs(across)))
    usual = median(tall for _, way, tall in boxes for _ in range(1 + int(abs(way) / 50)))
    main = sum(way * abs(way) for _, way, _ in boxes)
    scale = 13 / usual  # A line's box is about 1.3 times its type.
    height = scale * (picture.width if abs(main.imag) > abs(main.real) else picture.height)
    spans: list[Span] = []
    for (middle, way, tall), text, score in zip(boxes, result.txts, result.scores, strict=True):
        # Letters that the models lack come back as spaces, and confidently so.
        sure = score > 0.85 and len("".join(text.split()).encode()) > abs(way) / tall - 1
        size = 10 if 0.6 < tall / usual < 1.4 else round(10 * tall / usual)
        at, half = middle * scale * abs(main) / main, abs(way) * scale / 2 - 2
        text = clean(text) if sure else UNKNOWN * math.ceil(abs(way) / tall)
        base = at.imag + height / 2 + 0.3 * size
        spans.append(Span(text, at.real - half, at.real + half, base, size or 1, order=len(spans)))
    return [span for span in spans if span.text], height


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    announce(0, 0)
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.text_score": 0,
            "Det.limit_type": "max",  # Lines are found in a smaller copy, which saves memory.
            "Det.limit_side_len": 1120,
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.intra_op_num_threads": min(os.cpu_count() or 1, 8) // 2 or 1,
        }
    )
