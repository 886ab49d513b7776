"""Parquet files that say what they are, under the metadata key ``amazons``."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

from .extras import needs
from .files import StrPath
from .formats import Format

_KEY = b"amazons"


def arrow() -> Any:
    """pyarrow, or an error that says how to get it."""
    with needs("selfplay"):
        import pyarrow.parquet
    return pyarrow


def encoded(table: Any, about: dict[str, Any]) -> bytes:
    pa = arrow()
    sink, table = pa.BufferOutputStream(), table.replace_schema_metadata({_KEY: json.dumps(about)})
    pa.parquet.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return bytes(sink.getvalue())


@contextlib.contextmanager
def opened(path: StrPath, format: Format) -> Iterator[tuple[Any, dict[str, Any]]]:
    """A `ParquetFile` and what it says of itself. A fault in the block is put down to the file."""
    pa = arrow()
    try:
        with pa.parquet.ParquetFile(path, page_checksum_verification=True) as file:
            if _KEY not in (metadata := file.schema_arrow.metadata or {}):
                raise ValueError(
                    "it is not from amazons, or has lost its metadata, as it does when pandas or "
                    "polars saves it again. pyarrow's read_table and write_table keep that"
                )
            about = json.loads(metadata[_KEY])
            # Shards do not say that they are.
            if (found := about.get("kind", "shard")) != format.name:
                raise ValueError(f"its kind is {found!r}")
            format.check(about)
            yield file, about
    except FileNotFoundError:
        raise
    except (pa.ArrowException, OSError, *_FAULTS) as error:
        why = "it is not from amazons" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot read the {format.name} {path}: {why}") from error


_FAULTS = AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError
