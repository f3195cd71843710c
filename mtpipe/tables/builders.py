"""Which passes make the table that some settings ask for."""

from mtpipe.phrases.build import Builder
from mtpipe.phrases.rules import RuleBuilder
from mtpipe.phrases.settings import PhraseSettings
from mtpipe.tables.compact.build import CompactBuilder
from mtpipe.tables.compact.rules import CompactRuleBuilder


def builder_for(settings: PhraseSettings) -> type[Builder]:
    if settings.hierarchical:
        return CompactRuleBuilder if settings.compact else RuleBuilder
    return CompactBuilder if settings.compact else Builder
