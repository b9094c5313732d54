"""Other people's text, made safe to show."""


def harmless(text: str) -> str:
    """On one line, with nothing that could steer a terminal."""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())
