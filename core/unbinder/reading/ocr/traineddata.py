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
SUPPORTED_LAYERS = "Series Input Series Convolve Tanh Maxpool XYTranspose SummLSTM LSTM RTLReversed LSTM LSTM Softmax"
"""The layers of the files that systems ship for Latin scripts."""
STRIDE = 3
"""The network gives one answer for this many pixels across."""
LAYER_LEARNING_RATES, INTEGERS = 64, 1
"""Flags of a layer and of a matrix."""
LAST_EDGE, ENDS_WORD, FLAG_BITS = 1, 4, 3
"""An edge of the word list holds its letter, then these flags, then the node that it leads to."""
LONGEST_WORD, CACHED_PATHS = 64, 1 << 16


class UnsupportedNetwork(Exception):
    """The file has other layers or another layout, and only Tesseract's own library can run it."""


@dataclass(frozen=True, slots=True)
class Weights:
    """A layer's matrix, as integers and the scale of each row. A row is for one output, and ends with its bias."""

    integers: NDArray[np.int8]
    scales: NDArray[np.float32]

    @property
    def values(self) -> NDArray[np.float32]:
        return self.integers * self.scales[:, None]


class WordList:
    """A language's words, as a graph in which a word is a path. A node is the place of its first edge."""

    def __init__(self, edges: memoryview, letters: dict[str, int], letter_bits: int) -> None:
        self._edges, self._letters, self._letter_bits = edges, letters, letter_bits
        self._last_edge = lru_cache(CACHED_PATHS)(self._follow)

    def __contains__(self, word: str) -> bool:
        return bool(word and (self._last_edge(word) or 0) >> self._letter_bits & ENDS_WORD)

    def has_prefix(self, prefix: str) -> bool:
        return not prefix or self._last_edge(prefix) is not None

    def _follow(self, path: str) -> int | None:
        """The edge on which the path ends, if there is such a path."""
        if len(path) > LONGEST_WORD:
            return None
        node = 0
        if len(path) > 1:
            node = (self._last_edge(path[:-1]) or 0) >> (self._letter_bits + FLAG_BITS)
            if not node:
                return None
        mask = (1 << self._letter_bits) - 1
        letter = self._letters.get(path[-1])
        while (edge := self._edges[node]) & mask != letter:
            if edge >> self._letter_bits & LAST_EDGE:
                return None
            node += 1
        return edge


@dataclass(frozen=True, slots=True)
class LanguageData:
    """What is used of one language file."""

    path: Path
    height: int
    """The height of the lines that the network takes, in pixels."""
    weights: tuple[Weights, ...]
    """The convolution's, then four gates (cell, input, forget, output) for each LSTM, then the last layer's."""
    characters: tuple[str, ...]
    """The character of each output."""
    blank: int
    space: int
    """The outputs for no character, and for a space."""
    words: WordList


def read_language_data(path: Path) -> LanguageData:
    """Read a `.traineddata` file. Raises UnsupportedNetwork if it needs Tesseract's library."""
    try:
        parts = _parts(path.read_bytes())
        network = _NetworkReader(parts[NETWORK])
        if " ".join(network.layers) != SUPPORTED_LAYERS:
            raise UnsupportedNetwork
        count, *rows = parts[ALPHABET].decode().split("\n")
        alphabet = [" ", *(row.split(" ")[0] for row in rows[1 : int(count)])]
        _, letters, _ = struct.unpack_from("<hii", parts[WORDS])
        edges = memoryview(parts[WORDS][10:]).cast("Q")
        words = WordList(edges, {letter: at for at, letter in enumerate(alphabet)}, letters.bit_length())
        characters = _characters(parts[CODES], alphabet, len(network.weights[-1].scales), network.blank)
        return LanguageData(
            path,
            height=network.height,
            weights=tuple(network.weights),
            characters=characters,
            blank=network.blank,
            space=characters.index(" "),
            words=words,
        )
    except (struct.error, KeyError, IndexError, TypeError, ValueError) as error:
        raise UnsupportedNetwork from error


def _parts(data: bytes) -> dict[int, bytes]:
    """The parts of the file, by their place in its table of contents."""
    (count,) = struct.unpack_from("<i", data)
    starts = {at: start for at, start in enumerate(struct.unpack_from(f"<{count}q", data, 4)) if start >= 0}
    ends = [*list(starts.values())[1:], len(data)]
    return {at: data[start:end] for (at, start), end in zip(starts.items(), ends, strict=True)}


def _characters(codes: bytes, alphabet: list[str], outputs: int, blank: int) -> tuple[str, ...]:
    """The character of each output. Where look-alikes such as curly quotes share one, it is their plain form."""
    found: dict[int, str] = {}
    for character, (plain, length, code) in zip(alphabet, struct.iter_unpack("<?ii", codes[4:]), strict=True):
        if length != 1:
            raise UnsupportedNetwork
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
            if flags & LAYER_LEARNING_RATES:
                self._array(np.float32, *self._numbers("I"))
        elif kind == "Input":
            self.height = self._numbers("5i")[1]
        elif kind in ("Convolve", "Maxpool"):
            if self._numbers("2i") != ((1, 1) if kind == "Convolve" else (STRIDE, STRIDE)):
                raise UnsupportedNetwork
        elif kind in ("LSTM", "SummLSTM"):
            self._numbers("i")
            self.weights += [self._weights() for _ in range(4)]
        elif kind in ("Tanh", "Softmax"):
            self.weights.append(self._weights())
        else:
            raise UnsupportedNetwork

    def _weights(self) -> Weights:
        mode, rows, columns, _ = self._numbers("B2ib")
        if not mode & INTEGERS:
            raise UnsupportedNetwork
        integers = self._array(np.int8, rows * columns).reshape(rows, columns)
        return Weights(integers, self._array(np.float64, *self._numbers("I")).astype(np.float32))

    def _numbers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(f"<{layout}", self._file.read(struct.calcsize(f"<{layout}")))

    def _text(self) -> str:
        return self._file.read(*self._numbers("I")).decode()

    def _array(self, kind: type[np.generic], count: int) -> NDArray[Any]:
        return np.frombuffer(self._file.read(count * np.dtype(kind).itemsize), kind)
