"""A teacher that is a network of Stockfish 15.1. Working out its score here is quicker than asking the program."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...casebase.formats.networks import BUCKETS, WIDTH, read_network
from ...cbr.board.squares import KING
from ...cbr.errors import InputError
from ...cbr.native import numeric
from ..system.identity import file_digest
from .teacher import MATE_LABEL

_HALF = WIDTH // 2
_MOST_ACTIVE, _WEIGHT_UNIT = 127, 64  # a neuron's greatest value, and what stands for a weight of 1
_PIECE_WORTHS = np.array([0, 0, 781, 825, 1276, 2538, 0, 0] * 2)  # by which Stockfish tells how far a game has gone

Array = NDArray[Any]


class _Layers(NamedTuple):
    """Those after the first are held by bucket, as floats, each row with its bias last."""

    weights: Array
    material: Array
    first: Array
    second: Array
    last: Array


class _Sums(NamedTuple):
    """The first layer, by the colour that sees the board and by its king's square, for the board last seen so."""

    boards: Array
    neurons: Array
    material: Array


@numeric
def _input_for(colour: int, king: int, code: int, square: int) -> int:
    """Each side sees the board from its own end, and with its king on the right."""
    turn = 56 * colour + 7 * (king & 7 < 4)
    king, kind = king ^ turn, code & 7
    plane = 10 if kind == KING else 2 * (kind - 1) + ((code >> 3) ^ colour)
    return ((4 * (7 - (king >> 3)) + 7 - (king & 7)) * 11 + plane) * 64 + (square ^ turn)


@numeric
def _bring_up_to_date(layers: _Layers, sums: _Sums, board: Array, colour: int, king: int) -> None:
    """Neighbouring positions differ in a few pieces, so only those are taken away and added."""
    seen, neurons, material = sums.boards[colour, king], sums.neurons[colour, king], sums.material[colour, king]
    for square in range(64):
        if seen[square] == board[square]:
            continue
        for code, sign in ((seen[square], np.int16(-1)), (board[square], np.int16(1))):
            if code:
                number = _input_for(colour, king, code, square)
                row = layers.weights[number]
                for neuron in range(WIDTH):
                    neurons[neuron] += sign * row[neuron]
                for bucket in range(BUCKETS):
                    material[bucket] += sign * layers.material[number, bucket]
        seen[square] = board[square]


@numeric
def _weighed(row: Array, inputs: Array) -> float:
    total = row[-1]
    for place in range(len(inputs)):
        total += row[place] * inputs[place]
    return total


@numeric
def _outputs(layers: _Layers, sums: _Sums, boards: Array, sides: Array) -> Array:
    """Return each position's two outputs for the side to move: the one from material, and the one from the layers."""
    outputs = np.zeros((len(boards), 2))
    inputs, hidden, deeper = np.zeros(WIDTH, np.float32), np.zeros(32, np.float32), np.zeros(32, np.float32)
    for number, board in enumerate(boards):
        bucket = (np.count_nonzero(board) - 1) // 4
        for turn in range(2):
            colour, king = sides[number] ^ turn, 0
            while board[king] != 8 * colour + KING:
                king += 1
            _bring_up_to_date(layers, sums, board, colour, king)
            outputs[number, 0] += (0.5 - turn) * sums.material[colour, king, bucket]
            neurons, own = sums.neurons[colour, king], inputs[turn * _HALF :]
            for place in range(_HALF):
                one = min(max(neurons[place], np.int16(0)), np.int16(_MOST_ACTIVE))
                other = min(max(neurons[place + _HALF], np.int16(0)), np.int16(_MOST_ACTIVE))
                own[place] = np.int16(one * other) >> 7
        for place in range(15):
            value = _weighed(layers.first[bucket, place], inputs) / _WEIGHT_UNIT
            hidden[place] = min(np.floor(value * value / 128), _MOST_ACTIVE)
            hidden[place + 15] = min(max(np.floor(value), 0), _MOST_ACTIVE)
        for place in range(32):
            value = _weighed(layers.second[bucket, place], hidden) / _WEIGHT_UNIT
            deeper[place] = min(max(np.floor(value), 0), _MOST_ACTIVE)
        direct = _weighed(layers.first[bucket, 15], inputs) * 9600 / (_MOST_ACTIVE * _WEIGHT_UNIT)
        outputs[number, 1] = direct + _weighed(layers.last[bucket, 0], deeper)
    return outputs


@functools.lru_cache(maxsize=1)
def _loaded(network: "Network") -> tuple[_Layers, Array]:
    """The layers, and the first one's biases."""
    if file_digest(network.path) != network.content:
        raise InputError(f"{network.path} is not the network that began: its content differs")
    found = read_network(network.path)
    heads = (found["heads"][name] for name in ("first", "second", "last"))
    rows = (np.concatenate([head["weights"], head["biases"][..., None]], axis=2).astype(np.float32) for head in heads)
    return _Layers(found["weights"], found["material"], *rows), found["biases"]


@dataclass(frozen=True)
class Network:
    path: Path
    content: str  # the digest that the file must have, wherever and whenever it is read
    lines: int  # leaves to label for each position of a game

    def scores(self, positions: Array) -> Array:
        """White's centipawns, as Stockfish's `eval` gives them where the fifty-move count is 0."""
        (layers, biases), boards, sides = _loaded(self), positions["board"].copy(), positions["side"].astype(np.int64)
        empty = np.zeros((2, 64, 64), np.uint8), np.tile(biases, (2, 64, 1)), np.zeros((2, 64, BUCKETS), np.int32)
        material, positional = _outputs(layers, _Sums(*empty), boards, sides).T
        # Stockfish trusts the layers a little more than the material, and scores higher while the board is full.
        pieces = _PIECE_WORTHS[boards].sum(axis=1)
        value = (material + positional + (positional - material) * 24 / 1024) / 16 * (1064 + pieces * 106 / 5120) / 1024
        return np.rint(value * 195 / 211 * 100 / 361 * (1 - 2 * sides)).clip(-MATE_LABEL, MATE_LABEL)
