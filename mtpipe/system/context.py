"""Giving each sentence the one before it, for an engine that reads that too.

A request carries its own predecessor, so requests may be batched and mixed in any way.
"""

from collections.abc import Iterable, Iterator, Sequence

from mtpipe.documents.segments import Segment, has_words
from mtpipe.system.drafts import Draft, Drafter, Request
from mtpipe.system.markup.passages import Passage
from mtpipe.system.sentences.records import Source


def consecutive(
    texts: Iterable[str], sentences: bool = False, first: str = ""
) -> Iterator[Request]:
    """For texts that follow one another, and `first`. An empty one ends a document."""
    previous = first
    for text in texts:
        yield Request([text], sentences, previous=[previous])
        previous = text


def with_contexts(
    drafts: list[Draft], requests: Sequence[Request], drafter: Drafter
) -> list[Draft]:
    before = [own for pair in zip(drafts, requests) for own in _sources_before(*pair, drafter)]
    read = iter(drafter.read([source for source in before if source]))
    contexts = iter([next(read).sentence.words if source else [] for source in before])
    for draft in drafts:
        for n, own in enumerate(draft.prepared):
            draft.prepared[n] = own._replace(sentence=own.sentence._replace(context=next(contexts)))
    return drafts


def _sources_before(draft: Draft, request: Request, drafter: Drafter) -> Iterator[Source | None]:
    """For each sentence that the engine translates. One that a memory gave is context as well."""
    if not draft.prepared:
        return
    last = _last_sentence(request.previous or [], request, drafter)
    for passage, cuts in zip((p for p in draft.parts if isinstance(p, Passage)), draft.cuts):
        for cut in cuts:
            if cut.translated:
                yield last
                last = cut.source
            elif cut.given:  # perhaps for several sentences at once
                own = drafter.sources(passage, request.sentences) if len(cuts) == 1 else []
                last = own[-1] if own else cut.source


def _last_sentence(segment: Segment, request: Request, drafter: Drafter) -> Source | None:
    for part in reversed(drafter.parts(segment, request.columns) if has_words(segment) else []):
        if isinstance(part, Passage) and (sources := drafter.sources(part, request.sentences)):
            return sources[-1]
    return None
