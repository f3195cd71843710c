"""Access keys, the letters that a menu underlines: `&File`, `E&xit`, `_Open`, `開く(_O)`."""

import re

import regex

_LONGEST_LABEL = 8  # words
_KEYED_WORD = regex.compile(
    r"(?<![^\s(\"'„“«])(?P<before>\p{Lu}?[\p{Ll}\p{M}-]*+)(?P<mark>[_&])"
    r"(?P<after>(?:(?<![\p{L}-].)\p{Lu}++|\p{Ll})[\p{Ll}\p{M}]*+(?:[-'’]\p{L}++)*+)"
    r"(?=[.:…?!,)\"'”“»]*+(?!\S))"
)
_APPENDED = re.compile(r" ?\([_&][A-Za-z0-9]\)")  # where the script has no such letter
_WITH_MARK = re.compile(r"(?m)^[^\n_&]*+[_&].*")


def find_key(label: str) -> regex.Match[str] | None:
    """The word with the key. A label has one mark at most; code and prose are told by that."""
    if label.count("_") + label.count("&") == label.count(" & ") + 1:
        if (word := _KEYED_WORD.search(label)) and _is_key(word, label):
            return word
    return None


def _is_key(word: regex.Match[str], label: str) -> bool:
    if len(label.split()) > _LONGEST_LABEL and not word["after"][0].isupper():
        return False
    if word["mark"] == "&" or not word["before"].islower():
        return len(word[0]) > 2
    # Unlike max_size, "Speichern u_nter" has a short part and is in a label with a capital.
    return (
        label[0].isupper() and min(len(word["before"]), len(word["after"])) <= 2 < len(word[0]) - 1
    )


def without_keys(text: str) -> str:
    """Lines with their words whole, as the tables should learn them."""
    if "_" not in text and "&" not in text:
        return text
    return _WITH_MARK.sub(lambda line: _unmarked(line[0]), _APPENDED.sub("", text))


def _unmarked(label: str) -> str:
    at = word.start("mark") if (word := find_key(label)) else len(label)
    return label[:at] + label[at + 1 :]
