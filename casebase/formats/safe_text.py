"""Other people's text, made safe to show."""


def printable(text: str) -> str:
    """Put a space for anything that could end a line or steer a terminal."""
    return text if text.isprintable() else "".join(character if character.isprintable() else " " for character in text)


def harmless(text: str) -> str:
    """Printable, and with single spaces."""
    return " ".join(printable(text).split())


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
