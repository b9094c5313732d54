"""The flag by which any thread stops a search."""

from ...cbr.native import Struct, struct


@struct
class Signal(Struct):
    stop: int
