"""Access keys, the letters that a menu underlines: `&File`, `E&xit`, `_Open`, `開く(_O)`."""

import regex

_LONGEST_LABEL = 8  # words
APPENDED_KEY = regex.compile(r" ?\((?P<mark>[_&])(?P<letter>[A-Za-z0-9])\)")  # in other scripts
_KEYED_WORD = regex.compile(
    r"(?<![^\s(\"'„“«])(?P<before>\p{Lu}?[\p{Ll}\p{M}-]*+)(?P<mark>[_&])"
    r"(?P<after>(?:(?<![\p{L}-].)\p{Lu}++|\p{Ll})[\p{Ll}\p{M}]*+(?:[-'’]\p{L}++)*+)"
    r"(?=[.:…?!,)\"'”“»]*+(?!\S))"
)


def find_key(label: str) -> regex.Match[str] | None:
    """The word with the key. A label has one mark at most; code and prose are told by that."""
    ampersands = label.count(" & ") + 2 * label.count("&&")
    if label.count("_") + label.count("&") == ampersands + 1:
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
