"""Reading the network of Stockfish 15.1, which that program writes when it is told `export_net`."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from ...cbr.errors import InputError

NETWORK_SUFFIX = ".nnue"
WIDTH = 1024  # of the first layer
BUCKETS = 8  # by the number of pieces on the board
_INPUTS = 32 * 11 * 64  # the king's square on half the board, then a piece and its square
_BYTES = 47_001_499
_DIGEST = "ad9b42354671"  # how its SHA-256 starts, after which Stockfish names the file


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
    size = path.stat().st_size
    content = path.read_bytes() if size == _BYTES else b""
    if not hashlib.sha256(content).hexdigest().startswith(_DIGEST):
        cause = "its checksum differs" if content else f"it has {size:,} bytes, not {_BYTES:,}"
        raise InputError(
            f"{path}: not the whole network of Stockfish 15.1, since {cause}. Write it out again with `export_net`, "
            "and do not compress it; to use another version, give its program as the teacher"
        )
    return np.frombuffer(content, _BODY, offset=_BYTES - _BODY.itemsize).copy()[0]
