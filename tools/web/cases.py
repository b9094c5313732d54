"""Browsing the base's cases."""

import functools
import hashlib
import threading
from collections.abc import Iterator
from itertools import chain, islice, tee

from ...casebase.formats.folders import stamp
from ...casebase.ordinary import ordinary_positions
from ...cbr.cases.case import Base
from ...cbr.evaluator import Evaluator
from ...cbr.explain.drawing import draw_index
from ...cbr.explain.learned_cases import find_case, learned_cases, listed_title
from ...cbr.index.measuring import holds_in
from ...cbr.scopes.grammar import formula_of
from ..reports.bases import case_report, index_report, is_inherited_ending
from ..reports.pages import body_html
from .analysing import pattern_squares, precedent_cards
from .documents import opened, stamp_of
from .notices import for_the_board
from .requests import Answer, Request, fragment

_PAGE, _GAMES = 50, 5
_LISTING = threading.Lock()


@functools.lru_cache(maxsize=1)
def _catalogue(base: Base) -> Iterator[tuple[str, str]]:
    """Putting 50,000 cases into words takes seconds, so it is done as needed. This iterator is never advanced itself,
    so each copy that `tee` makes of it starts with the entries made so far."""
    authored = [
        (case.name, " ".join(filter(None, (case.title and f"{case.title.rstrip('.')}.", case.note, case.origin))))
        for case in sorted(base.cases, key=lambda case: is_inherited_ending(base, case))
        if case.has_prototypes or case.ending
    ]
    return tee(chain(authored, ((case.name, listed_title(base, case)) for case in learned_cases(base))))[0]


def cases(request: Request) -> Answer:
    base, wanted = request.shared.base, request.text("search").lower().split()
    count = max(request.number("count", 0, 10**9, 0), _PAGE)
    with _LISTING:
        _, entries = tee(_catalogue(base))
        found = (entry for entry in entries if all(word in " ".join(entry).lower() for word in wanted))
        rows = list(islice(found, count + 1))
    more = count + _PAGE if len(rows) > count else 0
    return {"html": {"case-list": fragment("cases", rows[:count], base.case_count, more)}}


def case(request: Request) -> Answer:
    """If it holds on the user's board, its pattern is lit there."""
    shared, board = request.shared, opened(request).board
    found = find_case(shared.base, request.text("name"))
    example, page = next(iter(found.positions), None), body_html(case_report(shared.base, found))
    games = precedent_cards(shared.archive.examples(example, _GAMES), example) if example else ""
    held = [us for us in (True, False) if not found.man and holds_in(formula_of(found.tests), board, us)]
    lit = " ".join(pattern_squares(found.tests, board, us) for us in held)
    return {
        "html": {"case": fragment("case", found.name, example and example.fen()) + page + games},
        "lit": lit,
        "tab": "cases",
        "reveal": "case-view",
    }


def index(request: Request) -> Answer:
    base = request.shared.base
    report = index_report(base, draw_index(Evaluator(base), ordinary_positions(), 3))
    return {"html": {"case": body_html(report)}, "reveal": "case-view"}


def watch(request: Request) -> Answer:
    """Lets the page notice an edit made elsewhere."""
    shared = request.shared
    notices = [for_the_board(each) for each in (shared.refresh(), *shared.notices) if each]
    base = hashlib.sha256(repr((stamp(shared.layer), shared.waiting_for)).encode()).hexdigest()
    html = {
        "base-name": fragment("bases", shared.layer.name, shared.own_bases()),
        "notices": fragment("words", notices),
    }
    return {"stamps": {"base": base, "game": stamp_of(request)}, "ready": not shared.waiting_for, "html": html}


ACTIONS = (cases, case, index, watch)
