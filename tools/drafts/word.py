"""A Word draft as its reader sees it, with tracked changes accepted."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any

import docx
from docx.oxml.ns import qn
from lxml import etree

from tools.drafts.places import FIRST_NOTE, Manuscript, Place
from tools.evidence.works import entry_of
from tools.reading.archives import BROKEN, unpack
from tools.reading.office_html import TAGS, as_shown
from tools.reading.office_xml import is_out, tree, word_looks
from utils.errors import ReadError
from utils.text import escape_inline, one_line, shorten

_UNSEEN = {qn(f"w:{name}") for name in ("del", "moveFrom", "txbxContent", "rt", "pPr")}
_SIGNS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


class WordDraft:
    """`texts` has the element behind each stretch of `manuscript`, if a comment can begin there."""

    def __init__(self, body: bytes) -> None:
        self._parts = unpack(body)
        self._stretches: list[tuple[str, Place]] = []
        self._entries: list[str] = []
        self._notes: dict[tuple[str, str], Any] = {}
        self._fields: list[list[str]] = []  # Those that are open: the code, then what it shows.
        self._place = Place()
        self.texts: list[Any] = []
        try:
            self.file = docx.Document(BytesIO(body))
            self._look = word_looks(tree(self._parts.get("word/styles.xml", b"")))
            for kind in ("footnote", "endnote"):
                notes = tree(self._parts.get(f"word/{kind}s.xml", b""))
                self._notes |= {(kind, note.get(qn("w:id"))): note for note in notes}
        except (KeyError, ValueError, etree.LxmlError) as error:
            raise ReadError(f"{BROKEN} It must be a .docx file without macros.") from error
        root = self.file.element.body
        self._page = 1 if root.xpath(".//w:lastRenderedPageBreak") else None
        blocks = list(self._blocks(root))
        notes = (f"[^{n}]: {entry}" for n, entry in enumerate(self._entries, FIRST_NOTE))
        boxes = ["Its text boxes were not checked."] * bool(root.xpath(".//w:txbxContent//w:t"))
        self.manuscript = Manuscript("\n\n".join([*blocks, "---", *notes]), self._stretches, boxes)

    def _blocks(self, parent: Any) -> Iterator[str]:
        held = ""
        for child in parent:
            if child.tag == qn("w:p"):
                look = self._look(child)
                name = look.get("name", "").lower()
                if re.match("toc |table of figures|(sub)?title$", name):
                    continue
                count = (self._place.paragraph or 0) + (not held)
                before, start = self._place, len(self._stretches)
                self._place = before.model_copy(update={"paragraph": count})
                text, held = held + self._line(child), ""
                if child.xpath("w:pPr/w:rPr/w:del"):  # It runs on, once that change is accepted.
                    held = text
                    continue
                shown = one_line("".join(stretch for stretch, _ in self._stretches[start:]))
                self._add("\n", None)
                level = int(name[8:] if re.fullmatch(r"heading \d", name) else 0)
                level = level or (int(look.get("outlineLvl") or 9) + 1) % 10
                is_bold = re.fullmatch(r"\*\*[^*]{1,100}(?<![.!?])\*\*", text := text.strip())
                if not text:
                    self._place = before
                elif (level and len(shown) < 160) or is_bold:
                    self._place = Place(heading=shorten(shown, 60))
                    yield f"{'#' * min(level or 6, 6)} {text}"
                elif "code" in name.split():
                    yield "```\n```"
                else:
                    text = re.sub(
                        r"^(?=[#>+=-])|(?<=^\d)(?=[.)] )|(?<=^\d\d)(?=[.)] )", r"\\", text
                    )
                    yield "1. " * (look.get("numId", "1" if "numPr" in look else "0") != "0") + text
            elif child.tag == qn("w:tbl"):
                yield from self._table(child)
            elif child.tag not in _UNSEEN:
                yield from self._blocks(child)

    def _table(self, table: Any) -> Iterator[str]:
        rows = [row for row in table.xpath("w:tr | w:sdt/*/w:tr") if not row.xpath("w:trPr/w:del")]
        if len(rows) < 2 or len(table.xpath("w:tblGrid/*")) < 2:  # A box, or a page's layout.
            yield from self._blocks(table)
            return
        self._place = self._place.model_copy(update={"paragraph": (self._place.paragraph or 0) + 1})
        lines = []
        for row in rows:
            cells = []
            for cell in row.xpath("w:tc | w:sdt/*/w:tc"):
                texts = []
                for paragraph in cell.iter(qn("w:p")):
                    texts.append(self._line(paragraph))
                    self._add("\n", None)
                cells += [" ".join(texts), *[""] * (cell.grid_span - 1)]
            lines.append(cells)
        lines.insert(1, ["-"] * len(lines[0]))
        yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

    def _line(self, paragraph: Any, notes: str = "") -> str:
        """A paragraph of the text, or of the part with these `notes`, as Markdown."""
        line = ["", ""]  # Shaped like a field, so that text always goes to the last item.
        self._fields = [line]  # Only a bibliography spans paragraphs, and that is read as shown.
        self._walk(paragraph, notes)
        text = "".join(field[-1] for field in self._fields if field[1:])
        text = re.sub(r"\*\*\*\*|</sup><sup>|</?sub>", "", text)
        # Bold counts only where it opens a paragraph, as a label or a heading.
        opening = re.match(r"\*\*([^*]*[^*\s])(\s*)\*\*", text)
        rest = re.sub(r"(?<!\\)\*\*", "", text[opening.end() if opening else 0 :])
        return f"**{opening[1].strip()}**{opening[2]}{rest}" if opening else rest

    def _walk(self, parent: Any, notes: str) -> None:
        for each in parent:
            name, fields = etree.QName(each).localname, self._fields
            kind = each.get(qn("w:fldCharType"))
            if each.tag in _UNSEEN or name == "Fallback":
                continue
            if name == "t" or name == "sym" or name in _SIGNS:
                look = self._look(each.getparent())
                code = each.get(qn("w:char"))
                text = chr(int(code, 16)) if code else _SIGNS.get(name) or each.text or ""
                font = each.get(qn("w:font")) or look.get("ascii", "")
                if is_out(look) or not fields[-1][1:]:
                    continue
                if not notes:
                    self._add(text, each if each.tag == qn("w:t") else None)
                raised = as_shown(text, font, look.get("vertAlign") == "superscript")
                stars = "**" * (look.get("b", "0") not in ("0", "false"))
                escaped = re.sub(r"\S+", lambda word: escape_inline(word[0]), raised)
                fields[-1][-1] += stars + escaped.translate(TAGS) + stars
            elif name == "lastRenderedPageBreak" and self._page:
                self._page += 1
            elif name == "instrText":
                fields[-1][0] += each.text or ""
            elif name in ("footnoteReference", "endnoteReference") and not notes:
                note = self._note(name.removesuffix("Reference"), each.get(qn("w:id")))
                self._fields = fields
                fields[-1][-1] += note
            elif kind == "begin":
                fields.append([""])
            elif kind == "separate":
                fields[-1].append("")
            elif kind == "end" and fields[1:]:
                self._close()
            elif name in ("hyperlink", "fldSimple"):
                url = self._target(each.get(qn("r:id")), notes)
                fields.append([each.get(qn("w:instr")) or f'HYPERLINK "{url}"', ""])
                self._walk(each, notes)
                self._close()
            else:
                self._walk(each, notes)

    def _close(self) -> None:
        """End a field. A reference manager's says more of its works than the text shows."""
        code, *shown = self._fields.pop() if self._fields[1:] else [""]
        text = "".join(shown)
        if link := re.match(r'\s*HYPERLINK\s+"([^"<>]+)"', code):
            text = f"[{text.replace('**', '')}](<{link[1]}>)"
        elif entries := _entries_in(code):
            # Names that stand outside the brackets are part of the sentence.
            told = re.fullmatch(r"[^()“]{0,80}\((?:\d{4}|n\.d\.)[^()]*\)", text)
            text = (told[0] if told else "") + "".join(map(self._mark, entries))
        self._fields[-1][-1] += text

    def _note(self, kind: str, number: str) -> str:
        lines = (self._line(p, f"{kind}s") for p in self._notes.get((kind, number), ()))
        text = " ".join(lines).strip()
        return "".join(re.findall(r"\[\^\d+\]", text)) or self._mark(text)

    def _mark(self, entry: str) -> str:
        self._entries.append(entry)
        return f"[^{FIRST_NOTE + len(self._entries) - 1}]"

    def _target(self, link: str | None, notes: str) -> str:
        links = tree(self._parts.get(f"word/_rels/{notes or 'document'}.xml.rels", b""))
        return next((each.get("Target") for each in links if each.get("Id") == link), "")

    def _add(self, text: str, element: Any) -> None:
        self._stretches.append((text, self._place.model_copy(update={"page": self._page})))
        self.texts.append(element)


def _entries_in(code: str) -> list[str]:
    """The works in a field of Zotero, Mendeley or EndNote. None if it lacks any one's record."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, etree.LxmlError):
        if "CSL_CITATION" in code:
            cited = json.JSONDecoder().raw_decode(code[code.index("{") :])[0]["citationItems"]
            return [
                escape_inline(
                    entry_of(
                        [a.get("family") or a["literal"] for a in item.get("author", ())],
                        item.get("issued", {}).get("date-parts", [[""]])[0][0],
                        item["title"],
                        f"doi:{item['DOI']}" if item.get("DOI") else item.get("URL", ""),
                    )
                )
                for item in (each["itemData"] for each in cited)
            ]
        if "<EndNote>" in code:
            return [
                escape_inline(
                    entry_of(
                        [_text(author).partition(",")[0] for author in record.iter("author")],
                        _text(record.find("dates/year")),
                        _text(record.find("titles/title")),
                        " ".join(map(_text, record.iter("electronic-resource-num"))),
                    )
                )
                for record in (each.find("record") for each in tree(code[code.index("<") :]))
            ]
    return []


def _text(element: Any) -> str:
    return "".join(element.itertext())
