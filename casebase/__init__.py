"""Storing bases: the file formats, their validation, editing, and the shipped bases."""


class ShippedName(str):
    """A name that the program itself chose, which means the shipped base whatever folders the user has."""


DEFAULT_BASE: str = ShippedName("standard")
