"""What tuning needs of a decoder, whatever its search."""

from typing import Protocol

from mtpipe.decoder.config import Config
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.translations import Translations, Wanted


class Decoder(Protocol):
    config: Config  # with the weights, and which of them may change
    settings: Settings

    def with_weights(self, weights: list[float]) -> "Decoder":
        """Another decoder, which shares this one's models."""

    def translations(self, lines: bytes, request: Wanted) -> list[Translations]:
        """Any number of threads may call it at once."""
