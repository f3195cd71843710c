"""Translations known beforehand, from a dictionary or a saved word aligner."""

import numpy as np

from mtpipe.files import StrPath, TextFile
from mtpipe.wordalign.dictionary import with_dictionary
from mtpipe.wordalign.model import load_model, untrained_model
from mtpipe.wordalign.settings import Hyperparameters

_LEAST = 0.1  # of an entry's weight, and of a pair's links over the mean frequency of its words


def known_words(dictionary: TextFile | None, aligner: StrPath | None) -> list[tuple[str, str]]:
    model = load_model(aligner) if aligner else untrained_model(Hyperparameters())
    counts = (with_dictionary(model, dictionary) if dictionary else model).counts
    pairs, (source, target) = counts.pairs, counts.words
    frequency = (source.frequency[pairs["source"]] + target.frequency[pairs["target"]]) / 2
    linked = pairs[pairs["count"] > _LEAST * frequency]
    pairs = np.concatenate([linked, counts.dictionary[counts.dictionary["count"] >= _LEAST]])
    sources, targets = (vocabulary.words() for vocabulary in model.vocabularies)
    numbers = pairs[["source", "target"]].tolist()
    return [(sources[s].decode(), targets[t].decode()) for s, t in numbers]
