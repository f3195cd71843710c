"""The steps of RECIPE=pretrained that prepare its text and put its system together."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mtpipe.building.assembly import System, assemble, by_name, describe
from mtpipe.building.own_base import adapted_system, copied_system
from mtpipe.building.settings import Settings
from mtpipe.files import TextFile, join_lines, parallel_lines, write_chunks
from mtpipe.neural.pretrained.card import read_card
from mtpipe.progress import log
from mtpipe.system.description import NAME
from mtpipe.system.engines.pretrained import NETWORK
from mtpipe.system.sentences.pretrained import PretrainedLayer

BASE, ADAPTED = Path("model/base"), Path("model/adapted")
CHOICE, WEIGHTS = Path("model/choice.txt"), Path("model/combined/rerank.weights")
KEPT = "Kept: "  # starts the last line of CHOICE
# A network must learn what to copy, and repeats are left out anyway.
_HARMLESS = ("duplicate", "untranslated")


class Choice(NamedTuple):
    network: Path | None
    phrases: bool

    def __str__(self) -> str:
        networks = {BASE: ["the model as it came"], ADAPTED: ["the adapted model"], None: []}
        return " and ".join(networks[self.network] + ["the phrases"] * self.phrases)

    def system(self, settings: Settings, phrases: Sequence[Path]) -> System:
        description, parts = describe(settings), by_name(phrases)
        plain = System(description._replace(recipe="default"), Path("model/tuned.ini"), parts)
        if not self.network:
            return plain
        if base_is_ours():
            adapted = self.network == ADAPTED
            return adapted_system(plain, settings, self.phrases) if adapted else copied_system(BASE)
        if self.phrases:
            parts = parts | {NETWORK: self.network, WEIGHTS.name: WEIGHTS}
            return System(description, plain.ini, parts)
        habits = {name: path for name, path in parts.items() if name.startswith("typography.")}
        return System(description._replace(case="keep"), None, habits | {NETWORK: self.network})


def base_is_ours() -> bool:
    return (BASE / NAME).exists()


def assemble_chosen(settings: Settings, phrases: Sequence[Path]) -> None:
    choice = Choice(BASE, False)
    if phrases:
        *_, last = TextFile(CHOICE).lines()
        choices = (
            Choice(network, own) for network in (BASE, ADAPTED, None) for own in (False, True)
        )
        choice = next(own for own in choices if last == f"{KEPT}{own}.")
    assemble(*choice.system(settings, phrases))


def write_examples(settings: Settings, part: str) -> None:
    """There are none for a model that cannot learn."""
    languages = settings["SRC"], settings["TGT"]
    layer = PretrainedLayer(Path(), describe(settings)._replace(case="keep"), lambda _: [], BASE)
    pairs = enumerate(parallel_lines(*(TextFile(f"texts/{part}.{own}") for own in languages)), 1)
    dropped = _dropped(settings) if part == "train" else set()
    examples: dict[tuple[str, str], None] = {}
    if read_card(BASE).learns:
        examples = {e: None for n, pair in pairs if n not in dropped for e in layer.examples(*pair)}
    elif part == "train":
        log.warning("BASE came for CTranslate2, and so cannot be adapted")
    for side, language in enumerate(languages):
        write_chunks([join_lines(own[side] for own in examples)], f"shown/{part}.{language}")


def _dropped(settings: Settings) -> set[int]:
    harmless = () if "noisy" in settings["DROP"].split() else _HARMLESS
    rows = (line.split("\t") for line in TextFile("clean/dropped.tsv").lines())
    return {int(row[0]) for row in rows if row[1] not in harmless}
