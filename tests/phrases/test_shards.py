from functools import partial

import pytest

from mtpipe.errors import UserError
from mtpipe.files import TextFile, parallel_blocks
from mtpipe.formats.mixture import Part
from mtpipe.phrases import corpus, shards
from mtpipe.phrases.build import index_corpus
from mtpipe.phrases.settings import PhraseSettings
from mtpipe.tables.builders import builder_for
from tests.phrases.reference import random_corpus, write_corpus


@pytest.mark.parametrize(
    "jobs, settings",
    [
        (1, PhraseSettings(7, "none", "wbe", None, None, 1 << 30, 1)),
        (3, PhraseSettings(7, "kneser-ney", "hier", None, None, 0, 2)),
        (4, PhraseSettings(4, "good-turing", "none", 3, "2", 1 << 30, 1)),
        (25, PhraseSettings(3)),  # some jobs have nothing to do
        (3, PhraseSettings(reordering="hier", compact=True)),
        (2, PhraseSettings(significance="2", compact=True)),
        (3, PhraseSettings(hierarchical=True, max_span=4)),
        (2, PhraseSettings(hierarchical=True, max_span=7, max_rules=50_000, compact=True)),
    ],
)
def test_joined_tables_are_those_of_one_process(tmp_path, monkeypatch, jobs, settings):
    monkeypatch.setattr(corpus, "parallel_blocks", partial(parallel_blocks, size=8000))
    files = [*map(TextFile, write_corpus(random_corpus(jobs, sentences=3000), tmp_path))]
    kind = builder_for(settings)
    mixture = [Part(500, 7), Part(2500)] if jobs == 3 else []
    index = corpus.read_corpus(*files, mixture=mixture)
    assert kind(index_corpus(index, settings), settings).build(tmp_path / "whole").written > 50
    shards.save_index(files, tmp_path, settings, mixture)
    for step in ("extract", "count", "score"):
        folders = [tmp_path / f"{step}.{number + 1}" for number in range(jobs)]
        for number, folder in enumerate(folders, 1):
            folder.mkdir()
            shards.run(shards.Job(step, number, jobs, tmp_path), folder, settings, kind)
        sizes = [sum(path.stat().st_size for path in folder.iterdir()) for folder in folders]
        assert max(sizes) < sum(sizes) * (1 / jobs + 0.25) or settings.compact
    (tmp_path / "joined").mkdir()
    shards.run(shards.Job("join", 1, jobs, tmp_path), tmp_path / "joined", settings, kind)
    joined, whole = (sorted((tmp_path / name).iterdir()) for name in ("joined", "whole"))
    assert [path.read_bytes() for path in joined] == [path.read_bytes() for path in whole]


def test_more_words_than_an_index_can_number_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "_MAX_TOKENS", 100)
    files = [*map(TextFile, write_corpus(random_corpus(1), tmp_path))]
    with pytest.raises(UserError, match="source: has over 4 billion words"):
        shards.save_index(files, tmp_path, PhraseSettings(7, "none", "wbe", None, None, 0, 1))
    assert not (tmp_path / "index").exists()
