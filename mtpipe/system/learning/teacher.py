"""The phrase side of learning: it aligns lessons, and has the decoder recall them."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress
from pathlib import Path

from mtpipe.progress import progress
from mtpipe.system.description import Description
from mtpipe.system.engines.phrase import PhraseEngine
from mtpipe.system.learning.background import Background
from mtpipe.system.learning.file import Lesson
from mtpipe.system.learning.preparing import Preparer
from mtpipe.system.learning.recall import Recall
from mtpipe.system.sentences.layers import TextLayer

MAX_WORDS = 250  # on a side; a longer pair is only remembered whole
_TOGETHER = 5000  # pairs


class Teacher:
    def __init__(
        self, folder: Path, description: Description, layer: TextLayer, engine: PhraseEngine
    ) -> None:
        self.engine, self.background = engine, Background(engine.decoder)
        self.preparer = Preparer(folder, description, layer, self.background)
        self._in_pieces = bool(description.subwords)
        self._recall, self._numbers = Recall(self.background), dict[str, int]()

    def hold(self, lessons: dict[str, Lesson], only: bool) -> None:
        """These replace the lessons with the same keys, or all others."""
        recall, numbers = (Recall(self.background), {}) if only else (self._recall, self._numbers)
        for key, lesson in lessons.items():
            if key in numbers:
                recall.remove(numbers[key])
            numbers[key] = recall.add(lesson)
        self._recall, self._numbers = recall, numbers
        self.engine.guide = recall.guide if numbers else None

    def aligned(self, lessons: Sequence[Lesson]) -> Iterator[Lesson]:
        parts = [lessons[at : at + _TOGETHER] for at in range(0, len(lessons), _TOGETHER)]
        shown = progress(parts, "aligning", "blocks") if len(parts) > 1 else parts
        return chain.from_iterable(map(self._aligned, shown))

    def _aligned(self, lessons: Sequence[Lesson]) -> Iterator[Lesson]:
        # Translating can do without the aligner.
        from mtpipe.system.learning.aligning import align, over_whole_words

        sources = self.preparer.sources([lesson.source for lesson in lessons])
        targets = self.preparer.targets([lesson.target for lesson in lessons])
        pairs = list(zip(sources, targets))
        usable = [all(0 < len(side) <= MAX_WORDS for side in pair) for pair in pairs]
        found = iter(align([*compress(pairs, usable)], self.background, self._recall.linked_to))
        for lesson, pair, is_usable in zip(lessons, pairs, usable):
            source, target, links = (*pair, next(found)) if is_usable else ([], [], [])
            if self._in_pieces:
                links = over_whole_words(links, source, target)
            yield lesson._replace(
                source_words=b" ".join(source).decode(),
                target_words=b" ".join(target).decode(),
                links=" ".join(f"{i}-{j}" for i, j in links),
            )
