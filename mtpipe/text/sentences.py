"""Sentence boundaries, from sentencex."""

from sentencex import segment

from mtpipe.text.language import base_language


def split_sentences(text: str, language: str) -> list[str]:
    """The sentences of one paragraph."""
    sentences = segment(base_language(language), " ".join(text.split()))
    return [sentence.strip() for sentence in sentences if sentence.strip()]
