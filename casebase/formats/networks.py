"""Reading the network of Stockfish 15.1, which that program writes when it is told `export_net`."""

from pathlib import Path
from typing import Any

import numpy as np

from ...cbr.errors import InputError

NETWORK_SUFFIX = ".nnue"
WIDTH = 1024  # of the first layer
BUCKETS = 8  # by the number of pieces on the board
_INPUTS = 32 * 11 * 64  # the king's square on half the board, then a piece and its square
_VERSION = 0x7AF32F20
_HEADER = np.dtype([("version", "<u4"), ("hash", "<u4"), ("description_length", "<u4")])


def _layer(inputs: int, outputs: int) -> list[tuple[str, str, tuple[int, ...]]]:
    return [("biases", "<i4", (outputs,)), ("weights", "i1", (outputs, inputs))]


_HEAD = [("hash", "<u4"), ("first", _layer(WIDTH, 16)), ("second", _layer(32, 32)), ("last", _layer(32, 1))]
_BODY = np.dtype(
    [
        ("hash", "<u4"),
        ("biases", "<i2", (WIDTH,)),
        ("weights", "<i2", (_INPUTS, WIDTH)),
        ("material", "<i4", (_INPUTS, BUCKETS)),
        ("heads", _HEAD, (BUCKETS,)),
    ]
)


def read_network(path: Path) -> Any:
    """Return one record, with the fields of `_BODY`."""
    headers = np.fromfile(path, _HEADER, count=1)
    start = _HEADER.itemsize + int(headers["description_length"].sum())
    if headers["version"].tolist() != [_VERSION] or path.stat().st_size != start + _BODY.itemsize:
        raise InputError(
            f"{path}: not a whole network of Stockfish 15.1; to use another version, give its program as the teacher"
        )
    return np.fromfile(path, _BODY, offset=start)[0]
