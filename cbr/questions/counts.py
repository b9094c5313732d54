"""Questions whose answer is the value of one feature. Adding one takes a line."""

from collections.abc import Iterator

from .question import Answer, ask_count


class TurnAnswer(Answer):
    def tests(self) -> Iterator[str]:
        yield "us.to_move" if self.value else "not us.to_move"

    def labels(self) -> Iterator[str]:
        yield "ours" if self.value else "theirs"


TURN = ask_count("turn", "Whose move is it?", "us.to_move", range(2), TurnAnswer)
ask_count("locked-pawns", "How many pairs of pawns are locked?", "locked_pawns", range(5))
ask_count("open-files", "How many files are open?", "open_files", range(5))
