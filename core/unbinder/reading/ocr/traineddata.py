"""The network, alphabet and word list inside one of Tesseract's language files.

The layout has been the same since Tesseract 4.0. Numbers are little-endian, and strings follow their length.
"""

import io
import struct
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

NETWORK, WORDS, ALPHABET, CODES = 17, 19, 21, 22
"""Places in the file's table of contents."""
PLAIN = "Series Input Series Convolve Tanh Maxpool XYTranspose SummLSTM LSTM RTLReversed LSTM LSTM Softmax"
"""The layers of the files that systems ship for Latin scripts."""
STRIDE = 3
"""The network gives one answer for this many pixels across."""
OWN_LEARNING_RATES, INTEGERS = 64, 1
LAST_EDGE, ENDS_WORD, FLAG_BITS = 1, 4, 3
LONGEST_WORD, PATHS_KEPT = 64, 1 << 16


class OtherKind(Exception):
    """The file is not of the plain kind, and only Tesseract's own library can run it."""


@dataclass(frozen=True, slots=True)
class Weights:
    """A row for each output, whose last column is its bias. The true values are `integers` times the row's scale."""

    integers: NDArray[np.int8]
    scales: NDArray[np.float32]

    @property
    def values(self) -> NDArray[np.float32]:
        return self.integers * self.scales[:, None]


class WordList:
    """A graph in which a word is a path. A node is the place of its first edge."""

    def __init__(self, edges: memoryview, letters: dict[str, int], letter_bits: int) -> None:
        self._edges, self._letters, self._letter_bits = edges, letters, letter_bits
        self._last_edge = lru_cache(PATHS_KEPT)(self._follow)

    def __contains__(self, word: str) -> bool:
        return bool(word and (self._last_edge(word) or 0) >> self._letter_bits & ENDS_WORD)

    def has_prefix(self, prefix: str) -> bool:
        return not prefix or self._last_edge(prefix) is not None

    def _follow(self, path: str) -> int | None:
        """The edge on which the path ends, if there is such a path."""
        if len(path) > LONGEST_WORD:
            return None
        node = 0
        if len(path) > 1 and not (node := (self._last_edge(path[:-1]) or 0) >> self._letter_bits + FLAG_BITS):
            return None
        mask, letter = (1 << self._letter_bits) - 1, self._letters.get(path[-1])
        while (edge := self._edges[node]) & mask != letter:
            if edge >> self._letter_bits & LAST_EDGE:
                return None
            node += 1
        return edge


@dataclass(frozen=True, slots=True)
class LanguageData:
    path: Path
    height: int
    """Of the lines that the network takes, in pixels."""
    weights: tuple[Weights, ...]
    """The convolution's, then four gates (cell, input, forget, output) for each LSTM, then the last layer's."""
    characters: tuple[str, ...]
    """For each output."""
    blank: int
    space: int
    """The outputs for no character, and for a space."""
    words: WordList


def read_language_data(path: Path) -> LanguageData:
    try:
        parts = _parts(path.read_bytes())
        network = _NetworkReader(parts[NETWORK])
        if " ".join(network.layers) != PLAIN:
            raise OtherKind
        count, *rows = parts[ALPHABET].decode().split("\n")
        alphabet = [" ", *(row.split(" ")[0] for row in rows[1 : int(count)])]
        _, letters, _ = struct.unpack_from("<hii", parts[WORDS])
        edges = memoryview(parts[WORDS][10:]).cast("Q")
        words = WordList(edges, {letter: at for at, letter in enumerate(alphabet)}, letters.bit_length())
        characters = _characters(parts[CODES], alphabet, len(network.weights[-1].scales), network.blank)
        return LanguageData(
            path, network.height, tuple(network.weights), characters, network.blank, characters.index(" "), words
        )
    except (struct.error, KeyError, IndexError, TypeError, ValueError) as error:
        raise OtherKind from error


def _parts(data: bytes) -> dict[int, bytes]:
    (count,) = struct.unpack_from("<i", data)
    starts = {at: start for at, start in enumerate(struct.unpack_from(f"<{count}q", data, 4)) if start >= 0}
    ends = [*list(starts.values())[1:], len(data)]
    return {at: data[start:end] for (at, start), end in zip(starts.items(), ends, strict=True)}


def _characters(codes: bytes, alphabet: list[str], outputs: int, blank: int) -> tuple[str, ...]:
    """Look-alikes, such as straight and curly quotes, may share an output. One of them is marked as its plain form."""
    found: dict[int, str] = {}
    for character, (plain, length, code) in zip(alphabet, struct.iter_unpack("<?ii", codes[4:]), strict=True):
        if length != 1:
            raise OtherKind
        if plain or code not in found:
            found[code] = character
    return tuple("" if code == blank else found[code] for code in range(outputs))


class _NetworkReader:
    def __init__(self, data: bytes) -> None:
        self._file = io.BytesIO(data)
        self.layers: list[str] = []
        self.weights: list[Weights] = []
        self.height = 0
        self._layer()
        self._text()
        *_, self.blank = self._numbers("4i")

    def _layer(self) -> None:
        self._numbers("b")
        self.layers.append(kind := self._text())
        _, _, flags, *_ = self._numbers("2b4i")
        self._text()
        if kind in ("Series", "XYTranspose", "RTLReversed"):
            for _ in range(*self._numbers("I")):
                self._layer()
            if flags & OWN_LEARNING_RATES:
                self._array(np.float32, *self._numbers("I"))
        elif kind == "Input":
            self.height = self._numbers("5i")[1]
        elif kind in ("Convolve", "Maxpool"):
            if self._numbers("2i") != ((1, 1) if kind == "Convolve" else (STRIDE, STRIDE)):
                raise OtherKind
        elif kind in ("LSTM", "SummLSTM"):
            self._numbers("i")
            self.weights += [self._weights() for _ in range(4)]
        elif kind in ("Tanh", "Softmax"):
            self.weights.append(self._weights())
        else:
            raise OtherKind

    def _weights(self) -> Weights:
        mode, rows, columns, _ = self._numbers("B2ib")
        if not mode & INTEGERS:
            raise OtherKind
        integers = self._array(np.int8, rows * columns).reshape(rows, columns)
        return Weights(integers, self._array(np.float64, *self._numbers("I")).astype(np.float32))

    def _numbers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(f"<{layout}", self._file.read(struct.calcsize(f"<{layout}")))

    def _text(self) -> str:
        return self._file.read(*self._numbers("I")).decode()

    def _array(self, kind: type[np.generic], count: int) -> NDArray[Any]:
        return np.frombuffer(self._file.read(count * np.dtype(kind).itemsize), kind)
