"""How each family of models is told which languages to translate between.

NLLB, M2M-100 and mBART-50 put a language's token before the source and before the target. MADLAD
and a Marian model of many targets put the target's token before the source. T5 reads a request in
English. Any other Marian model has one direction, which its files name.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

import langcodes

from mtpipe.errors import UserError
from mtpipe.hub import Pretrained
from mtpipe.neural.pretrained.card import Frame
from mtpipe.neural.pretrained.pieces import Pieces
from mtpipe.text.language import base_language

_BOTH_SIDES = r"([a-z]{3}_[A-Z][a-z]{3})", r"__([a-z]{2,3})__", r"([a-z]{2})_[A-Z]{2}"
_MADLAD = r"<2([a-z]{2,3}(?:_\w+)?)>"
_MARIAN = r">>(\w+)<<"
_T5_TASK = r"translation_(\w+)_to_(\w+)"
_SHOWN = 12  # languages in a message


def frame_for(model: Pretrained, pieces: Pieces, languages: tuple[str, str], prompt: str) -> Frame:
    """A `prompt` is text to put before each source, in place of the family's convention."""
    config, tokenizer = _settings(model, "config.json"), _settings(model, "tokenizer_config.json")
    after = [] if config.get("add_source_eos") else ["</s>"]  # CTranslate2 may add it itself
    source, target = languages

    def tokens(pattern: str) -> dict[str, str]:
        matches = filter(None, map(re.compile(pattern).fullmatch, pieces.vocabulary))
        return {match[1]: match[0] for match in matches}

    def one_of(known: dict[str, str], language: str, side: str) -> str:
        if (found := closest(language, known)) is None:
            raise _lacks(model, f"{side} {language}", known)
        return known[found]

    if prompt:
        is_token = prompt in tokens(_MARIAN).values()
        return Frame([prompt] if is_token else _split(pieces, prompt), after, [])
    for pattern in _BOTH_SIDES:
        if len(known := tokens(pattern)) > 1:
            return Frame([one_of(known, source, "from")], after, [one_of(known, target, "into")])
    if known := tokens(_MADLAD):
        one_of(known, source, "from")
        return Frame(_split(pieces, one_of(known, target, "into")), after, [])
    if tasks := _tasks(config):
        for (one, other), request in tasks.items():
            if closest(source, [one]) and closest(target, [other]):
                return Frame(_split(pieces, request), after, [])
        raise _lacks(model, f"from {source} into {target}", map("-".join, tasks))
    if pieces.files[0].name != "source.spm":
        remedy = "give the text that it expects before a sentence, as PROMPT or --prompt"
        raise UserError(f"does not say how it is asked to translate; {remedy}", model.name)
    if sources := _marian_languages(model, tokenizer.get("source_lang")):
        one_of(sources, source, "from")
    if known := tokens(_MARIAN):
        return Frame([one_of(known, target, "into")], after, [])
    if targets := _marian_languages(model, tokenizer.get("target_lang")):
        one_of(targets, target, "into")
    return Frame([], after, [])


def closest(language: str, codes: Iterable[str]) -> str | None:
    """The model's code for a language: zho_Hant for zh_TW, but never a related language's."""
    known = sorted(codes)
    if language in known:
        return language
    known = [code for code in known if langcodes.tag_is_valid(code)]
    if not langcodes.tag_is_valid(language):
        return None
    same = [code for code in known if base_language(code) == base_language(language)]
    # Regions are under 10 apart and scripts further. Norwegian and Bokmål are 1 apart.
    found, _ = langcodes.closest_match(language, same or known, 9 if same else 1)
    return found if found in known else None


def _split(pieces: Pieces, text: str) -> list[str]:
    return pieces.source(text.strip())[0]


def _settings(model: Pretrained, name: str) -> dict[str, Any]:
    path = model.folder / name
    try:
        return {**json.loads(path.read_bytes())} if path.exists() else {}
    except (ValueError, TypeError):
        raise UserError("is damaged; copy it again", path) from None


def _tasks(config: dict[str, Any]) -> dict[tuple[str, str], str]:
    tasks = config.get("task_specific_params") or {}
    matches = filter(None, map(re.compile(_T5_TASK).fullmatch, tasks))
    return {(task[1], task[2]): tasks[task[0]].get("prefix", "") for task in matches}


def _marian_languages(model: Pretrained, named: str | None) -> dict[str, str]:
    """A side may be named for a group, as ROMANCE or gmw. The model's card lists the members."""
    codes = (named or "").split("+")
    if not all(len(base_language(code)) == 2 for code in codes):
        listed = model.card().get("language") or []
        listed = listed if isinstance(listed, list) else [listed]
        # YAML reads a bare no, Norwegian's code, as false.
        members = ["no" if code is False else str(code) for code in listed]
        codes = members and [*filter(None, codes), *members]
    return {code: code for code in codes}


def _lacks(model: Pretrained, what: str, known: Iterable[str]) -> UserError:
    codes = sorted(known)
    listed = ", ".join(codes[:_SHOWN]) + f" and {len(codes) - _SHOWN} more" * (len(codes) > _SHOWN)
    return UserError(f"does not translate {what}; it has {listed}", model.name)
