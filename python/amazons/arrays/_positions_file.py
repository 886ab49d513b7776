"""The Parquet file of `Positions.save`: a row for each, with its FEN and the user's arrays."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support import parquet
from .._support.files import StrPath, replacing, writable
from .._support.formats import Format
from .._values.board import Board

FORMAT = Format("positions", 1)
_FEN = "fen"


def write(path: StrPath, batch: _core.Positions, columns: Mapping[str, Any]) -> None:
    pa, count = parquet.arrow(), len(batch)
    arrays = {name: _checked(name, column, count) for name, column in columns.items()}
    writable(path)
    table = {_FEN: pa.array(batch.fens(), pa.string())}
    for name, array in arrays.items():
        flat = pa.array(array.ravel(), pa.string() if array.dtype.kind == "U" else None)
        width = math.prod(array.shape[1:])
        table[name] = flat if array.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, width)
    about = FORMAT.stamped(kind=FORMAT.name, like=batch.like.fen(), misere=batch.like.misere)
    about["shapes"] = {name: array.shape[1:] for name, array in arrays.items()}
    with replacing(path) as file:
        file.write(parquet.encoded(pa.table(table), about))


def _checked(name: str, column: Any, count: int) -> NDArray[Any]:
    array = np.asarray(column.detach().cpu() if hasattr(column, "detach") else column)
    if name == _FEN:
        raise ValueError(f"the column {_FEN!r} holds the positions: choose another name")
    if array.dtype.kind not in "biufU" or array.dtype == np.longdouble != np.float64:
        raise TypeError(f"the column {name!r} must hold numbers or text, not {array.dtype}")
    if array.shape[:1] != (count,) or 0 in array.shape[1:]:
        raise ValueError(
            f"the column {name!r} must have a row for each of {count} positions, "
            f"and its shape is {array.shape}"
        )
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def read(path: StrPath) -> tuple[_core.Positions, dict[str, NDArray[Any]]]:
    with parquet.opened(path, FORMAT) as (file, about):
        table, like = file.read(use_threads=False), Board(about["like"], misere=about["misere"])
        batch = _core.Positions.parse(like._history, table[_FEN].to_pylist())
        names = [name for name in table.column_names if name != _FEN]
        return batch, {name: _array(table[name], about["shapes"].get(name, ())) for name in names}


def _array(column: Any, shape: list[int]) -> NDArray[Any]:
    flat = column.combine_chunks().flatten() if shape else column
    array = np.array(flat, str if parquet.arrow().types.is_string(flat.type) else None)
    return array.reshape(len(column), *shape)
