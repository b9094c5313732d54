"""Learning cases about two pieces, from what a base's other cases leave unexplained.

Every contact is fitted to the first half of the data. Those that save most loss are kept, and go on to the second half.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from ..board.contacts import CONTACT_KEYS
from ..board.samples import SAMPLE
from ..cases.case import Base
from ..cases.contacts import CONTACT, ContactCases
from ..cases.facts import FACTS, NO_SOURCE
from ..cases.learned import MOST_CENTIPAWNS
from ..evaluator import Evaluator
from ..index.measuring import BATCH, FoundContacts, find_contacts
from .descent import FROZEN, SQUARED, VALUE, descend_by_contacts
from .learner import Recipe
from .losses import Array, targets
from .parameters import FORGIVEN, pace_at
from .streaming import Progress, Samples, Stream

_STEP, _PRIOR = 5.0, 1e5  # of Adagrad; see `parameters`
_LEAST_BONUS = 2  # centipawns
_LEAST_SUPPORT = 50  # views
_AHEAD = 16  # batches that are scored while the fit is still at earlier ones


class ContactLearner:
    def __init__(self, stream: Stream, total: int, start: Base, recipe: Recipe, saved: Mapping[str, Array]) -> None:
        """The contacts that `start` has are set aside. `saved` is the last `checkpoint` of an earlier run, if any."""
        self._stream, self._total, self._recipe = stream, total, recipe
        self._evaluator = Evaluator(
            replace(start, learned=start.learned and start.learned.with_contacts(ContactCases()))
        )
        fresh = {
            "bonuses": np.tile(np.array([0, _PRIOR], np.float32), (CONTACT_KEYS, 1)),
            "support": np.zeros(CONTACT_KEYS, np.int64),
            "examples": np.zeros(CONTACT_KEYS, SAMPLE),
            "sides": np.zeros(CONTACT_KEYS, np.uint8),
            "chunks": np.zeros(1, np.int64),
        }
        self._state = {name: array.copy() for name, array in (saved or fresh).items()}

    def checkpoint(self) -> dict[str, Array]:
        return self._state

    def _choose(self) -> None:
        bonuses = self._state["bonuses"]
        values = np.where(self._state["support"] >= _LEAST_SUPPORT, bonuses[:, VALUE], 0)
        gains = np.where(abs(values) >= _LEAST_BONUS, values**2 * bonuses[:, SQUARED], 0)
        dropped = np.argsort(-gains, kind="stable")[min(self._recipe.cases, np.count_nonzero(gains)) :]
        bonuses[dropped] = 0, FROZEN

    def _learn_from(self, samples: Samples, found: FoundContacts, done: float) -> None:
        state, wanted = self._state, targets(samples, self._recipe.result_share)
        is_new = state["support"][found.keys] == 0
        views = np.searchsorted(found.starts, np.flatnonzero(is_new), "right") - 1
        state["examples"][found.keys[is_new]], state["sides"][found.keys[is_new]] = samples[views >> 1], views & 1
        descend_by_contacts(state["bonuses"], state["support"], found, wanted, _STEP * pace_at(done), FORGIVEN)

    def steps(self, progress: Progress) -> Iterator[None]:
        """Learn, pausing wherever a checkpoint can be taken."""
        each, chunks = self._stream.chunks * self._recipe.passes, self._state["chunks"]
        left = range(int(chunks[0]), each)
        advance = progress("Fitting the contacts", -(-self._total * len(left) // self._stream.chunks))
        for chunk in left:
            samples = self._stream.chunk(chunk)
            parts = np.split(samples, range(_AHEAD * BATCH, len(samples), _AHEAD * BATCH))
            with ThreadPoolExecutor(2) as pool:
                scored = pool.map(lambda part: find_contacts(self._evaluator.twin().state, part), parts)
                for number, (part, found) in enumerate(zip(parts, scored, strict=True)):
                    done, after = ((chunk + place / len(parts)) / each for place in (number, number + 1))
                    self._learn_from(part, found, done)
                    if done < 0.5 <= after:
                        self._choose()
                    advance(len(part))
            chunks += 1
            yield

    def result(self) -> ContactCases:
        bonuses = np.rint(self._state["bonuses"][:, VALUE]).clip(-MOST_CENTIPAWNS, MOST_CENTIPAWNS)
        keys = np.flatnonzero(bonuses)
        settings, facts = np.zeros(len(keys), CONTACT), np.zeros(len(keys), FACTS)
        settings["key"], settings["bonus"], facts["source"] = keys, bonuses[keys], NO_SOURCE
        facts["support"] = self._state["support"][keys] // self._recipe.passes
        facts["position"], facts["us"] = self._state["examples"][keys], self._state["sides"][keys]
        return ContactCases(settings, facts)
