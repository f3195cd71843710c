"""What the entries of a catalogue say, whether it is a PO file or a compiled one."""

import re
from collections.abc import Iterator

from mtpipe.documents.catalogues.directives import FormatString, has_same_arguments
from mtpipe.documents.catalogues.entries import Entry, unescaped
from mtpipe.documents.catalogues.plural_forms import Form, forms_of, rule_for
from mtpipe.documents.settings import ImportSettings
from mtpipe.documents.units import FUZZY, Unit, Usage, Variant

# Zope and Plone use keys as ids, and give the English in a comment.
_DEFAULT = re.compile(r'(?ms)^Default: "(.*)"$')


def header_of(entries: list[Entry]) -> dict[str, str]:
    text = next((entry.forms[0] for entry in entries if entry.is_header()), "")
    fields = (line.partition(":") for line in text.split("\n"))
    return {name.strip(): value.strip() for name, colon, value in fields if colon}


def languages_of(header: dict[str, str]) -> tuple[str, str | None]:
    target = header.get("Language") or header.get("Language-Code") or None
    return header.get("X-Source-Language") or "en", target


def originals(entry: Entry, forms: list[Form]) -> list[tuple[str, Usage]]:
    """For each form of the entry, the text to translate."""
    context = entry.context or ""
    if len(entry.ids) == 1:
        if default := _DEFAULT.search("\n".join(entry.noted("#."))):
            return [(unescaped(default[1], "utf-8", "replace"), Usage(context or entry.ids[0]))]
        return [(entry.ids[0], Usage(context))]
    # "One file" will not do for a form that also serves 21, as Russian's first does.
    general = len(forms) > 1 and has_same_arguments(*entry.ids)
    return [
        (entry.ids[not (1 in numbers and (general or numbers == [1]))], Usage(context, category))
        for numbers, category in forms
    ]


def catalogue_units(entries: list[Entry], settings: ImportSettings) -> Iterator[Unit]:
    languages = languages_of(header := header_of(entries))
    language = languages[1] or "en"
    forms = forms_of(header.get("Plural-Forms", ""), language)
    for entry in entries:
        if entry.is_header():
            continue
        flags = entry.flags
        plain, flaw = FormatString(flags).plain, FUZZY if "fuzzy" in flags else None
        own = _forms(entry, forms, language) if len(entry.ids) > 1 else []
        texts = originals(entry, own)
        if own and not settings.memory:  # a corpus wants the singular with its own translation
            one = next((n for n, form in enumerate(own) if 1 in form.numbers), 0)
            texts = [(entry.ids[len(own) == 1 or n != one], Usage()) for n in range(len(own))]
        for (source, usage), target in dict.fromkeys(zip(texts, entry.forms)):
            variants = list(map(Variant, languages, (plain(source), plain(target))))
            line = entry.start + len(entry.comments) + 1 if entry.places else None
            yield Unit(variants, line, flaw, usage)


def _forms(entry: Entry, declared: list[Form] | None, language: str) -> list[Form]:
    """Real catalogues often have no rule, or more forms than their rule."""
    forms = declared or forms_of(rule_for(language), language) or []
    surplus = [Form([], str(index)) for index in range(len(forms), len(entry.forms))]
    return (forms + surplus)[: len(entry.forms)]
