import os
import tempfile

import numpy as np
import pytest

from mtpipe.errors import UserError
from mtpipe.parallel import ordered_map
from mtpipe.spill import Partitions, cut

RECORD = np.dtype((np.record, [("key", "u2"), ("serial", "i8")]))


@pytest.mark.parametrize("memory", [0, 7000, 1 << 20])
def test_records_come_back_in_order(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    records = np.zeros(3000, RECORD)
    records["key"] = np.random.default_rng(1).integers(0, 299, len(records))
    records["serial"] = np.arange(len(records))
    with Partitions(300, RECORD, memory) as partitions:
        for batch in np.split(records, [0, 1000, 1001]):
            partitions.scatter(batch, batch["key"])
        assert partitions.spilled == max(0, records.nbytes - memory)
        assert not os.listdir(tmp_path)
        for key, taken in enumerate(ordered_map(partitions.take, range(300), 3)):
            assert taken.dtype == RECORD
            assert taken.tolist() == records[records["key"] == key].tolist()


def test_append_copies_and_take_gives_memory_back():
    numbers = np.arange(10)
    with Partitions(1, np.int64, 40) as partitions:
        for first in (0, 1):
            partitions.append(0, numbers[::2])
            numbers += 1
            assert partitions.take(0).tolist() == list(range(first, 10, 2))
        assert partitions.spilled == 0


def test_an_unusable_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with Partitions(1, np.int64, 0) as partitions, pytest.raises(UserError, match="gone.*TMPDIR"):
        partitions.append(0, np.arange(3))


@pytest.mark.parametrize(
    "weights, starts",
    [([], [0]), ([0, 0], [0, 2]), ([2, 3, 1, 9, 4, 1, 0, 5], [0, 2, 3, 4, 7, 8])],
)
def test_cut(weights, starts):
    assert cut(np.array(weights, np.int64), 5).tolist() == starts
