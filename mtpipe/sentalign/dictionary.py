"""Translations known beforehand, from a dictionary or a saved word aligner."""

from collections.abc import Iterator

from mtpipe.files import StrPath, TextFile

_LEAST_DICE = 0.1  # links, over the mean frequency of the two words


def read_dictionary(file: TextFile) -> Iterator[tuple[str, str]]:
    """Lines of `source TAB target`, `source target` or `target @ source`; more may follow a tab."""
    for number, line in enumerate(file.lines(), 1):
        if "\t" in line:
            sides = line.split("\t")[:2]
        else:
            sides = line.split(" @ ")[::-1] if " @ " in line else line.split()
        if len(sides) == 2:
            yield sides[0], sides[1]
        elif sides:
            raise file.error("not an entry; write a source word, a tab and a target word", number)


def aligner_entries(path: StrPath) -> list[tuple[str, str]]:
    from mtpipe.wordalign.model import load_model

    model = load_model(path)
    pairs, (source, target) = model.counts.pairs, model.counts.words
    frequency = source.frequency[pairs["source"]] + target.frequency[pairs["target"]]
    pairs = pairs[2 * pairs["count"] > _LEAST_DICE * frequency]
    sources, targets = (vocabulary.words() for vocabulary in model.vocabularies)
    return [
        (sources[s].decode(), targets[t].decode()) for s, t in pairs[["source", "target"]].tolist()
    ]
