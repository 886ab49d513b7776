"""From a file's bytes to its text."""

import codecs
import contextlib
import re

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
]


def decode(data: bytes, encoding: str | None) -> str:
    """Raises `UnicodeDecodeError`, or `LookupError` for an unknown encoding."""
    return data.decode(encoding or _guess(data)).removeprefix("\ufeff")


def _guess(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Records are mostly ASCII, which in UTF-16 has a zero in every other byte.
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > min(len(data), 2000) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    if _fits(data, "utf-8"):
        return "utf-8"
    stated = re.search(rb"CA\[([\w-]+)\]", data[:2000])
    if stated and not stated[1].lower().startswith(b"gb") and _fits(data, stated[1].decode()):
        return stated[1].decode()
    # An accented letter and the plain one after it are often valid GBK too. But most Chinese
    # characters are two high bytes, and accented letters seldom come in pairs.
    runs = re.findall(rb"[\x80-\xff]+", data)
    if 2 * sum(len(run) > 1 for run in runs) > len(runs) and _fits(data, "gb18030"):
        return "gb18030"
    return "cp1252"


def _fits(data: bytes, encoding: str) -> bool:
    with contextlib.suppress(UnicodeError, LookupError):
        data.decode(encoding)
        return True
    return False
