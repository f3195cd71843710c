"""The words that deny a sentence. They seldom translate one for one, so a repair leaves them be."""

from collections.abc import Iterable

import regex

from mtpipe.system.memory.tokens import Token

_NORDIC = "ikke|ikkje|inte|ej|ingen|inget|intet|inga|ingenting|aldri|aldrig|uden|uten|utan"
_SOUTH_SLAVIC = r"ne|ni|ni(?:je|s[aimotu]\w*|kad\w*|koli|šta|č|t?ko)|nema\w*|neć\w+|br?ez"
# For a token's key. Where a language denies with an affix, the other language has to tell.
_PATTERNS = {
    "ar": "[وف]?(?:لا|لم|لن|ليست?|غير|بدون|دون|عدم)",
    "bg": "не|ни|нито|няма|никога|нищо|никой|без",
    "ca": "no|ni|mai|cap|res|ningú|sense|tampoc",
    "cs": r"ne|není|nejs\w+|nelze|nem[áaoůu]\w*|neb[uy]\w+|nikd[oy]|nic|žádn\w+|ani|bez",
    "da nb nn no sv": _NORDIC,
    "de": r"nicht|nichts|kein(?:e[mnrs]?)?|nie|niemals|niemand\w*|nirgend\w+|ohne|weder",
    "el": "δεν?|μην?|όχι|ποτέ|ούτε|κανένα|καμία|χωρίσ",
    "en": r"not?|never|none|nothing|nobody|nowhere|neither|nor|cannot|without|unable|\w+n['’]t",
    "es": r"no|ni|nunca|jamás|nada|nadie|ning[uú]n\w*|sin|tampoco",
    "et": "ei|pole|mitte|ära|ärge|ilma",
    "fi": "ei|en|et|emme|ette|eivät|eikä|älä|älkää|ilman",
    "fr": "ne?|pas|non|ni|jamais|rien|aucune?|sans",
    "he": "[וש]?(?:לא|אין|ללא|בלי|אינו|אינה)",
    "hi": "नहीं|न|मत|बिना",
    "bs hr sl": _SOUTH_SLAVIC,
    "hu": "nem?|sem?|nincs|nincsenek|soha|semmi|senki|nélkül",
    "id ms": "tidak|tak|bukan|belum|jangan|tanpa",
    "it": r"non?|né|mai|niente|nulla|nessun\w*|senza",
    "ja": ".*(?:ない|なかっ|ません|なし)",
    "nl": "niet|niets|geen|nooit|niemand|nergens|noch|zonder",
    "pl": r"nie|nigdy|nic|nikt|żad(?:en|n\w+)|ani|bez|brak",
    "pt": "não|nem|nunca|jamais|nada|ninguém|nenhuma?|sem",
    "ro": "nu|nici|niciun|nicio|niciodată|nimic|nimeni|fără",
    "ru": r"не|нет|ни|нельзя|невозможно|никогда|ничего|никто|никак\w*|без",
    "sr": f"{_SOUTH_SLAVIC}|не|ни|није|нису|нема|никада?|ништа|без",
    "tr": r"değil\w*|yok\w*|hiç\w*|asla",
    "uk": r"не|ні|немає?|неможливо|ніколи|нічого|ніхто|жод\w+|без",
    "vi": "không|chưa|chẳng|đừng",
    "zh": ".?[不没沒无無未勿].*",
}
_BY_LANGUAGE = {name: own for names, own in _PATTERNS.items() for name in names.split()}


def negations(tokens: Iterable[Token], language: str) -> list[str]:
    """None are found in a language that is not listed."""
    pattern = _BY_LANGUAGE.get(language)
    return [own.key for own in tokens if pattern and regex.fullmatch(pattern, own.key)]
