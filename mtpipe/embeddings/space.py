"""Nearest neighbours and analogies, by the cosine."""

from collections.abc import Sequence

import numpy as np

from mtpipe.formats.vectors import Vectors, key_of

Neighbours = list[tuple[str, float]]


class Space:
    def __init__(self, vectors: Vectors) -> None:
        self.keys = vectors.keys
        self._rows = {key: row for row, key in reversed(list(enumerate(vectors.keys)))}
        lengths = np.linalg.norm(vectors.values, axis=1, keepdims=True)
        self.units = vectors.values / np.maximum(lengths, 1e-12)

    def row(self, text: str) -> int | None:
        return self._rows.get(key_of(text))

    def nearest(self, texts: Sequence[str], signs: Sequence[int], count: int) -> Neighbours:
        """The keys closest to a sum of vectors, but not those in it. None if one is unknown."""
        rows = [row for row in map(self.row, texts) if row is not None]
        if len(rows) < len(texts):
            return []
        point = np.array(signs, np.float32) @ self.units[rows]
        cosines = self.units @ point / max(np.linalg.norm(point), 1e-12)
        wanted = min(count + len(rows), len(cosines))
        best = np.argpartition(-cosines, wanted - 1)[:wanted].tolist()
        best.sort(key=lambda row: (-cosines[row], row))
        return [(self.keys[row], float(cosines[row])) for row in best if row not in rows][:count]
