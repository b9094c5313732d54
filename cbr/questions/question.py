"""What a question is, and the two ways to declare one: as a count of a feature, or as part of a subject's reading."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import chess

from ..codes import BITS
from ..components.square_sets import word_of
from ..components.view import MAX_SUBJECTS, View
from ..native import inline
from ..native.primitives import signed
from ..scopes.conditions import Condition
from ..scopes.features import Feature, parse_feature
from ..scopes.grammar import AtLeast

Reader = Callable[[View, View], int]


@dataclass(frozen=True)
class Answer:
    """One answer to a question. Squares are those of the board on which we are White.

    This class serves a question that counts. A subject has a subclass, which knows what the bits of its reading mean.
    """

    question: "Question"
    value: int

    def tests(self) -> Iterator[str]:
        """Yield the tests with which an author would say the same."""
        asked, answers = self.question, self.question.answers
        low, high = (None if self.value == end else self.value for end in (answers[0], answers[-1]))
        yield from Condition(asked.feature, asked.minus, low, high).tests

    def labels(self) -> Iterator[str]:
        """Yield what follows the question's name in the name of a case."""
        answers = self.question.answers
        yield ("no", "yes")[answers.index(self.value)] if len(answers) == 2 else str(self.value)

    @property
    def name(self) -> str:
        return "_".join([self.question.prefix, *self.labels()])

    def knows(self, bits: int) -> bool:
        """Whether the question looks at any of these bits of its subject's reading."""
        return bool(self.question.feature.mask & bits)

    def count(self, bits: int) -> int:
        """Read a number that `unary` wrote into these bits."""
        return (self.value & bits).bit_count()


@dataclass(frozen=True)
class Question:
    """It reads `feature - minus` from a view. If `answers` are listed, a value past either end counts as that end."""

    feature: Feature
    minus: Feature | None = None
    answers: range = range(0)
    name: str = ""
    words: str = ""
    subject: "Subject | None" = None
    kind: type[Answer] = Answer

    @property
    def slow(self) -> bool:
        """Whether the pawns, the kings and the material settle it."""
        return self.feature.slow and (self.minus is None or self.minus.slow)

    @functools.cached_property
    def prefix(self) -> str:
        """How the names of its cases start. A question may be named by a test, whose signs no file's name can have."""
        return re.sub(r"[\W_]+", "-", self.name.replace(">=", "from"))

    @property
    def topic(self) -> object:
        """Its subject, or itself if it is not part of one."""
        return self.subject or self

    def answer(self, value: int) -> Answer:
        return self.kind(self, value)

    def includes(self, other: "Question") -> bool:
        """Whether its answer tells all that the other's would."""
        if self.subject is None or self.subject is not other.subject:
            return self == other
        return not other.feature.mask & ~self.feature.mask


QUESTIONS: dict[str, Question] = {}
SUBJECTS: list["Subject"] = []


def _declared(question: Question) -> Question:
    assert question.name not in QUESTIONS, "two questions have one name"
    QUESTIONS[question.name] = question
    return question


def ask_count(name: str, words: str, feature: str, answers: range, kind: type[Answer] = Answer) -> Question:
    """Declare a question whose answer is the value of a feature that authors can test."""
    return _declared(Question(parse_feature(feature), None, answers, name, words, kind=kind))


def yes_or_no(comparison: AtLeast, name: str = "") -> Question:
    threshold = comparison.threshold
    return Question(comparison.feature, comparison.minus, range(threshold - 1, threshold + 1), name)


class Subject:
    """One thing that a player looks at, such as the centre.

    Its `reader` is given a view and the opponent's, and packs the subject into one word, the *reading*. It may look
    only at pawns, kings and material. Each of the subject's questions looks at some of the reading's bits.
    """

    def __init__(self, reader: Reader, kind: type[Answer]) -> None:
        number, read = len(SUBJECTS), inline(reader)
        assert number < MAX_SUBJECTS, "raise MAX_SUBJECTS"

        @inline
        def store(view: View, opponent: View) -> None:
            view.readings[number] = read(view, opponent)

        self.store, self._word, self._kind = store, word_of(View, "readings", number), kind
        SUBJECTS.append(self)

    def ask(self, name: str, words: str, bits: int) -> Question:
        feature = Feature(BITS, self._word, mask=signed(bits))
        return _declared(Question(feature, name=name, words=words, subject=self, kind=self._kind))


@inline
def unary(number: int, most: int) -> int:
    """Set that many bits, so that the readings of two near numbers differ in few."""
    return (1 << max(min(number, most), 0)) - 1


def square_names(squares: int, joiner: str = "") -> str:
    return joiner.join(sorted(map(chess.square_name, chess.scan_forward(squares))))
