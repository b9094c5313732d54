"""Storing bases: the file formats, their validation, editing, and the shipped bases."""

from pathlib import Path


class ShippedName(str):
    """A name that the program itself chose, which means the shipped base whatever folders the user has."""


# Here so that the UCI handshake can name the bases without a slow import.
DEFAULT_BASE: str = ShippedName("standard")
SHIPPED = Path(__file__).parent / "bases"


def shipped_names() -> list[str]:
    return sorted(ShippedName(path.parent.name) for path in SHIPPED.glob("*/base.toml"))
