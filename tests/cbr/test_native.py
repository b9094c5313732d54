"""Each primitive, compiled, against its plain meaning."""

import ctypes
import inspect
import os
import platform
import random
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from precedent.cbr.native import (
    F32,
    I32,
    U8,
    Array,
    Span,
    Struct,
    allocate,
    attach,
    entry,
    lowering,
    primitives,
    struct,
)
from precedent.cbr.native.cache import remove_stale_folders
from precedent.cbr.native.memory import as_numpy
from precedent.cbr.native.primitives import (
    call_back,
    clear,
    clear_words,
    copy,
    distance,
    divide,
    excess,
    flip,
    greatest,
    highest,
    items,
    keep_common,
    local,
    lowest,
    multiply,
    multiply_ratios,
    neighbour,
    popcount,
    prefetch,
    prefetch_item,
    prefetch_whole,
    reduce_to,
    set_ratio,
    shift_down,
    signed,
    subtract,
    without_lowest,
    words,
)

WORD = 1 << 64
EDGES = [1, -1, 2, -2, 255, 1 << 31, 1 << 32, (1 << 63) - 1, 1 - (1 << 63)]
NUMBERS = EDGES + [random.Random(seed).randrange(-(1 << 63), 1 << 63) for seed in range(200)]


@struct
class Pair(Struct):
    first: int
    second: int


@struct
class Scratch(Struct):
    results: Annotated[Array[int], 10]
    scores: Annotated[Array[I32], 40]
    octets: Annotated[Array[Array[U8]], 2, 64]
    pairs: Annotated[Array[Pair], 3]
    numbers: Span[int]


@entry
def arithmetic(scratch: Scratch, bits: int, small: int) -> None:
    out = scratch.results
    out[0], out[1], out[2], out[3] = popcount(bits), lowest(bits), highest(bits), without_lowest(bits)
    out[4], out[5], out[6] = shift_down(bits, small), flip(bits), multiply(bits, bits + small)
    out[7], out[8], out[9] = reduce_to(bits, small), divide(bits, small), subtract(bits, flip(bits))


@entry
def vectors(scratch: Scratch) -> None:
    clear_words(scratch.results, 1, 2)
    scratch.results[0] = distance(scratch.octets[0], scratch.octets[1])
    clear(scratch.octets[1])


@entry
def memory(scratch: Scratch) -> int:
    pair, numbers = local(Pair), items(scratch.numbers)
    prefetch(scratch.pairs[0])
    prefetch_whole(scratch.pairs)
    prefetch_item(scratch.results, 1)
    copy(pair, scratch.pairs[0])
    words(pair)[1] += numbers[len(numbers) - 1]
    numbers[0] = 5
    copy(scratch.pairs[1], pair)
    return len(words(pair))


def test_arithmetic():
    scratch = allocate(Scratch)
    for number, bits in enumerate(NUMBERS):
        small, digits = 1 + number % 63, f"{bits % WORD:064b}"
        expected = [
            digits.count("1"),
            63 - digits.rindex("1"),
            63 - digits.index("1"),
            int("0".join(digits.rsplit("1", 1)), 2),
            int(digits[:-small], 2),
            int("".join(digits[at : at + 8] for at in range(56, -8, -8)), 2),
            bits * (bits + small),
            bits % WORD * small // WORD,
            (bits - (1 if bits > 0 else -1) * (abs(bits) % small)) // small,
        ]
        expected.append(bits - expected[5])
        for run in (arithmetic, arithmetic.function):  # compiled, and then by the Python bodies
            as_numpy(scratch.results)[:] = 0
            run(scratch, bits, small)
            assert list(scratch.results) == list(map(signed, expected)), bits


@entry
def best_score(scratch: Scratch, first: int, stop: int) -> int:
    return greatest(scratch.scores, first, stop)


def test_the_greatest_of_up_to_sixteen():
    scratch, scores = allocate(Scratch), np.random.default_rng(0).integers(-(1 << 30), 1 << 30, 40)
    as_numpy(scratch.scores)[:] = scores
    for first in range(24):
        for stop in range(first + 1, 41):
            assert best_score(scratch, first, stop) == scores[first:stop][:16].max()


def test_distance_and_clearing():
    scratch, octets = allocate(Scratch), np.random.default_rng(0).integers(0, 256, (2, 64))
    as_numpy(scratch.octets)[:], as_numpy(scratch.results)[:] = octets, 9
    vectors(scratch)
    assert scratch.results[:4] == [abs(octets[0] - octets[1]).sum(), 0, 0, 9]
    assert as_numpy(scratch.octets).sum(axis=1).tolist() == [octets[0].sum(), 0]


@struct
class Weighed(Struct):
    ratios: Annotated[Array[Array[F32]], 2, 16]
    pairs: Annotated[Array[int], 20]


@entry
def weigh(weighed: Weighed, numerator: int) -> int:
    set_ratio(weighed.ratios[1], 9, numerator, 4)
    multiply_ratios(weighed.ratios[0], weighed.ratios[1])
    return excess(weighed.ratios[0], weighed.pairs, 4, 3, 5)


def test_ratios_weigh_both_halves_and_ones_add_nothing():
    weighed, (low, high) = allocate(Weighed), np.random.default_rng(0).integers(0, 4000, (2, 20)) * 4
    as_numpy(weighed.pairs)[:], as_numpy(weighed.ratios)[:] = low - (high << 32), 1
    assert weigh(weighed, 4) == 0
    weighed.ratios[0][2], worths = 0.5, (3 * low - 5 * high)[4:]
    assert weigh(weighed, 7) == worths[9] * 0.75 - worths[2] / 2


@struct
class Sets(Struct):
    boards: Annotated[Array[Array[int]], 2, 16]


@entry
def on_sets(sets: Sets) -> None:
    keep_common(sets.boards[0], sets.boards[1])


def test_vectors_of_bitboards():
    sets, chance = allocate(Sets), np.random.default_rng(0)
    boards = np.bitwise_and.reduce(chance.integers(-(1 << 63), 1 << 63, (3, 2, 16)))
    as_numpy(sets.boards)[:] = boards
    on_sets(sets)
    assert np.array_equal(as_numpy(sets.boards)[0], boards[0] & boards[1])


@entry
def clamp(number: int) -> int:
    return max(-9, min(number, 9))


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it reads x86 assembly")
def test_code_for_a_xeon_has_no_512_bit_vectors_and_no_call_to_min(tmp_path):
    xeon = {"NUMBA_CPU_NAME": "skylake-avx512", "NUMBA_CPU_FEATURES": "", "PRECEDENT_CACHE": str(tmp_path)}
    script = """from test_native import clamp, on_sets
for each in clamp, on_sets:
    each.load()
    print(*each.dispatcher.inspect_asm().values())"""
    command = [sys.executable, "-c", script]
    assembly = subprocess.check_output(command, cwd=Path(__file__).parent, env=os.environ | xeon, text=True)
    assert "ymm" in assembly and "zmm" not in assembly and "_ZN5numba7cpython8builtins" not in assembly


@struct
class Row(Struct):
    pairs: Annotated[Array[Pair], 3]


@entry
def ask_about_the_one_before(row: Row, callback: int) -> int:
    row.pairs[1].first = 20
    return call_back(callback, neighbour(row.pairs[2], -1)) + row.pairs[1].first


def test_a_callback_sees_what_was_just_written_and_its_own_writes_are_seen():
    @ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
    def tripling(address):
        pair = Pair.from_address(address)
        pair.first *= 3
        return -1

    assert ask_about_the_one_before(allocate(Row), ctypes.cast(tripling, ctypes.c_void_p).value) == 59


def test_memory():
    scratch, numbers = allocate(Scratch), np.array([1, 2, 30])
    attach(scratch, "numbers", numbers)
    scratch.pairs[0].first, scratch.pairs[0].second = 7, 8
    assert memory(scratch) == 2
    assert [(pair.first, pair.second) for pair in scratch.pairs] == [(7, 8), (7, 38), (0, 0)]
    assert numbers.tolist() == [5, 2, 30]


def test_every_primitive_is_tried_here():
    defined = [name for name, f in vars(primitives).items() if inspect.isfunction(f)]
    assert [name for name in defined if f"{name}(" not in Path(__file__).read_text() and name != "signed"] == []


def test_stale_cache_folders_go_and_the_others_stay(tmp_path):
    stay = ["aaaaaaaa-11111111", "bbbbbbbb-22222222", "bases", "eeeeeeeeeeeeeeee"]
    go = ["aaaaaaaa-22222222", "cccccccc-11111111", "dddddddddddddddd"]
    for name in stay + go:
        (tmp_path / name).mkdir()
    (tmp_path / stay[3] / "unfinished.journal").touch()
    for name in (*stay[2:], *go[1:]):
        os.utime(tmp_path / name, (0, 0))
    remove_stale_folders(tmp_path / stay[0])
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(stay)


def test_loops_stay_plain_until_the_outermost_compile_ends(monkeypatch):
    options = []
    monkeypatch.setattr(lowering.binding, "set_option", lambda _, option: options.append(option))
    with lowering.plain_loops():
        with lowering.plain_loops():
            pass
        assert options[-1].endswith("=false")
    assert options[-1].endswith("=true")
