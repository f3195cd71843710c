"""Explanations from the decoder's feature values and choices."""

import numpy as np

from mtpipe.decoder import explanation as decoded
from mtpipe.decoder.config import UNKNOWN, Config
from mtpipe.decoder.titles import feature_titles
from mtpipe.system.engines.explanation import Loss, Option, Phrase, Shown
from mtpipe.system.engines.feature_explanations import DIGITS, FeatureExplainer
from mtpipe.text.filters import Memo


class PhraseExplainer(FeatureExplainer):
    def __init__(self, config: Config, shown: Shown) -> None:
        titles = feature_titles(config.features)
        fixed = titles[config.of_kind(UNKNOWN)[0].name]
        super().__init__([*titles.values()], shown, fixed)
        self.weights = np.zeros((len(config.weights), len(config.features)))  # (column, feature)
        for number, columns in enumerate(config.columns.values()):
            self.weights[columns, number] = config.weights[columns.start : columns.stop]
        self._option = Memo(self._new_option).__getitem__

    def phrase(self, choice: decoded.Choice) -> Phrase:
        chosen, *rivals = map(self._option, [choice.chosen, *choice.rivals])
        gain = round(choice.gain, DIGITS)
        losses = list(map(self._loss, (choice.swaps @ self.weights).tolist()))
        return Phrase(choice.source, choice.target, gain, chosen, rivals, losses, choice.parent)

    def _loss(self, changes: list[float]) -> Loss:
        return Loss(round(sum(changes), 2), self._titles[changes.index(min(changes))])

    def _new_option(self, option: decoded.Option) -> Option:
        probability = option.probability and float(f"{option.probability:.2g}")
        return Option(self._shown(option.text), round(option.score, 2), probability)
