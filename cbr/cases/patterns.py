"""A pattern: the answers that lead to a learned case."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..questions import QUESTIONS
from ..questions.question import Answer

JOINER = "+"  # in the name of a pattern with several answers
MAX_NAME = 100  # letters in the name of any case
_RANKS = {name: rank for rank, name in enumerate(QUESTIONS)}


@dataclass(frozen=True)
class Pattern:
    answers: tuple[Answer, ...]  # the chief one first

    @classmethod
    def of(cls, path: Sequence[Answer]) -> "Pattern":
        """The same answers give the same pattern in any order. One that a later answer repeats is left out."""
        needed = (
            answer
            for depth, answer in enumerate(path)
            if not any(later.question.includes(answer.question) for later in path[depth + 1 :])
        )
        return cls(tuple(sorted(needed, key=lambda each: (_RANKS.get(each.question.name, len(_RANKS)), each.name))))

    @property
    def name(self) -> str:
        """It depends on nothing but the pattern, and so survives pruning and learning again."""
        return JOINER.join(answer.name for answer in self.answers)

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(test for answer in self.answers for test in answer.tests()))
