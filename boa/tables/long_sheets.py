"""Rows for large sheets, which XlsxWriter is slow to take cell by cell.

It still writes the workbook, with the styles and the first and last rows. The rows between are
spliced in, and a cell that comes again is spelled out only once.
"""

import io
import re
from collections.abc import Mapping
from zipfile import ZIP_DEFLATED, ZipFile

_LONGEST_TEXT = 32_767
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
"""What XML cannot hold, and what would be taken for the escape of such a character."""


def cell_xml(value: str | float | None, style: int) -> str:
    """All of a cell that follows its address. Text is never a formula."""
    if value is None:
        return f'" s="{style}"/>'
    if not isinstance(value, str):
        kind = ' t="b"' * isinstance(value, bool)
        return f'" s="{style}"{kind}><v>{value:.16G}</v></c>'
    text = value[:_LONGEST_TEXT].replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    if "_x" in text or not text.isprintable():
        text = _UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    space = ' xml:space="preserve"' * (text != text.strip())
    return f'" s="{style}" t="inlineStr"><is><t{space}>{text}</t></is></c>'


def row_xml(number: int, cells: list[str], height: int | None) -> str:
    size = f' ht="{height}" customHeight="1"' if height else ""
    return f'<row r="{number}"{size}>{"".join(cells)}</row>'


def spliced(workbook: bytes, rows: Mapping[int, str]) -> bytes:
    """With these rows before the last of each sheet. Sheets count from 1."""
    parts = {f"xl/worksheets/sheet{sheet}.xml": xml for sheet, xml in rows.items()}
    content = io.BytesIO()
    with ZipFile(io.BytesIO(workbook)) as source, ZipFile(content, "w") as target:
        for part in source.infolist():
            data = source.read(part)
            if xml := parts.get(part.filename):
                before, last, after = data.rpartition(b"<row ")
                data = b"".join([before, xml.encode(), last, after])
            target.writestr(part, data, ZIP_DEFLATED, compresslevel=1)
    return content.getvalue()
