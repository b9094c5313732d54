"""Questions whose answer is the value of one feature. Adding one takes a line, and needs no `Answer` class."""

from collections.abc import Iterator

from .question import Answer, ask_count


class TurnAnswer(Answer):
    def tests(self) -> Iterator[str]:
        yield "us.to_move" if self.value else "not us.to_move"

    def labels(self) -> Iterator[str]:
        yield "ours" if self.value else "theirs"


TURN = ask_count("turn", "Whose move is it?", "us.to_move", range(2), TurnAnswer)
