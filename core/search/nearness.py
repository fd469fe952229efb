"""Compares a query's vector with stored ones, at a byte a dimension. It needs the `embeddings` extra."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
Keys = NDArray[np.int64]

_EXACT = 2000
"""Of more rows than this, only so many are compared in full: those whose signs agree most with the query's."""


def pack(vector: Vector) -> bytes:
    # No component of a unit vector with hundreds of dimensions comes near 0.5, where this clips.
    return bytes(np.round(vector * 255).clip(-127, 127).astype(np.int8).tobytes())


@dataclass(frozen=True)
class Matrix:
    keys: Keys
    order: Keys
    """The rows by key."""
    rows: NDArray[np.int8]
    centre: Vector
    """A model's vectors all lean one way, so signs are taken from their mean."""
    signs: NDArray[np.uint64]

    @classmethod
    def of(cls, keys: Sequence[int], packed: Sequence[bytes], before: "Matrix | None" = None) -> "Matrix":
        """Builds a matrix of the rows of `before`, followed by these."""
        every = np.array(keys, np.int64)
        rows = np.frombuffer(b"".join(packed), np.int8).reshape(len(keys), -1)
        if before:
            every, rows = np.concatenate([before.keys, every]), np.concatenate([before.rows, rows])
        if before and len(before.keys) > _EXACT:
            centre = before.centre
            signs = np.concatenate([before.signs, _signs(rows[-len(keys) :], centre)], axis=1)
        else:
            centre = rows.mean(axis=0, dtype=np.float32)
            signs = _signs(rows, centre)
        return cls(every, np.argsort(every, kind="stable"), rows, centre, signs)

    def shortlist(self, asked: Vector) -> Keys:
        if len(self.keys) <= _EXACT:
            return np.arange(len(self.keys))
        differing = np.bitwise_count(self.signs ^ _signs(255 * asked[None], self.centre)).sum(axis=0, dtype=np.int16)
        most = np.partition(differing, _EXACT)[_EXACT]  # Many times quicker than `argpartition`, on so few values.
        return np.concatenate([np.flatnonzero(differing < most), np.flatnonzero(differing == most)])[:_EXACT]

    def places(self, keys: Keys) -> Keys:
        """The rows of those keys that it has."""
        places: Keys = self.order[np.searchsorted(self.keys, keys, sorter=self.order).clip(max=len(self.keys) - 1)]
        return np.extract(self.keys[places] == keys, places)


def _signs(rows: NDArray[np.int8] | Vector, centre: Vector) -> NDArray[np.uint64]:
    """Packs each row into bits that say which values are above the centre, as one column."""
    bits = np.packbits(rows > centre, axis=1)
    return np.ascontiguousarray(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64).T)


def _products(rows: NDArray[np.int8], asked: Vector) -> Vector:
    """Each row's dot product with the query. Not `@`: BLAS's threads would keep spinning on the model's core."""
    products: Vector = np.einsum("ij,j->i", rows.astype(np.float32), asked)
    return products


class Nearness:
    """Similarity to one query, in standard deviations from the mean of all rows."""

    def __init__(self, matrices: Sequence[Matrix], asked: Vector, count: int) -> None:
        self._matrices, self._asked = matrices, asked
        step = sum(len(each.keys) for each in matrices) // _EXACT + 1
        sample = np.concatenate([_products(each.rows[::step], asked) for each in matrices] or [np.zeros(1, np.float32)])
        self._mean, self._spread = float(sample.mean()), float(sample.std()) or 1
        self.best = self._best(count)
        self.identical = (255 - self._mean) / self._spread
        """How near a text that is the query itself would be."""

    def _best(self, count: int) -> list[int]:
        scored: dict[int, float] = {}
        for matrix in self._matrices:
            places = matrix.shortlist(self._asked)
            scored |= self._scores(matrix, places[np.argsort(_products(matrix.rows[places], self._asked))[-count:]])
        return sorted(scored, key=scored.__getitem__)[-count:]

    def of(self, keys: Iterable[int]) -> dict[int, float]:
        wanted = np.fromiter(keys, np.int64)
        return {key: z for each in self._matrices for key, z in self._scores(each, each.places(wanted)).items()}

    def _scores(self, matrix: Matrix, places: Keys) -> dict[int, float]:
        values = (_products(matrix.rows[places], self._asked) - self._mean) / self._spread
        return dict(zip(matrix.keys[places].tolist(), values.tolist(), strict=True))
