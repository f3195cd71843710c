"""Mending the translation of a close match, so that it fits the new text.

The two sources are compared. What translates the words that are gone is taken out of the match's
target, and what translates the new words in the engine's translation is put in its place
(after Koehn and Senellart 2010, but outside the search, so that any engine will do).
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from mtpipe.system.memory.links import Links, runs
from mtpipe.system.memory.tokens import Sort, Token
from mtpipe.text.segmenter import has_unspaced

_CARRIED = frozenset("{}[]()<>&_|%\n\t")


class Pair(NamedTuple):
    source: list[Token]
    target: list[Token]
    links: Links


class Change(NamedTuple):
    """Positions in the two sources and in their two targets."""

    old: set[int]
    new: set[int]
    removed: set[int]
    inserted: set[int]


class Piece(NamedTuple):
    token: Token
    sources: list[int]  # in the new source
    place: tuple[bool, int]  # whether it is the engine's, and its position in that target


def repaired(
    match: Pair, machine: Pair, forced: Container[int], translatable: Container[str]
) -> list[Piece] | None:
    """None if it cannot be done safely. The `forced` new words are the engine's in any case."""
    same, changes = _compared(match.source, machine.source, forced)
    if _is_ambiguous(changes, match.source, machine.source):
        return None
    changes = _spread(changes, same, match, machine)
    if any(_may_leave_words(change, match, translatable) for change in changes):
        return None
    pieces = _spliced(changes, _pieces(match, False, same), machine)
    if pieces and pieces[0].token.key == "," and pieces[0].place[1]:  # it followed "However"
        del pieces[0]
    result = [piece.token for piece in pieces]
    owed = _carried(machine.source) + _carried(match.target)
    sound = _carried(result) + _carried(match.source) == owed
    sound &= not _has_leftovers(result, match, machine)
    return pieces if sound and any(token.sort is not Sort.MARK for token in result) else None


def _is_ambiguous(changes: list[Change], old: list[Token], new: list[Token]) -> bool:
    """Whether a name has moved, perhaps to another role, or one of two like numbers has changed."""
    # A forced term is changed in its place.
    real = [c for c in changes if [old[i].text for i in c.old] != [new[j].text for j in c.new]]
    gone = [old[i] for change in real for i in change.old]
    come = [new[j] for change in real for j in change.new]
    moved = {own.text for own in gone if _is_capitalised(own)} & {own.text for own in come}
    numbers = Counter(own.key for own in old if own.sort is Sort.NUMBER)
    return bool(moved) or any(numbers[own.key] > 1 for own in gone)


def _may_leave_words(change: Change, match: Pair, translatable: Container[str]) -> bool:
    """Whether the translation of something that is gone would stay, since it was not found."""
    linked = {i for i, _ in match.links}
    lost = [match.source[i] for i in change.old - linked]
    words = [own for own in lost if own.sort is Sort.WORD and own.key in translatable]
    if words and (not change.removed or any(map(_is_capitalised, words))):
        return True
    return any(_is_sign(match.source, i) for i in change.old - linked)


def _is_capitalised(token: Token) -> bool:
    return token.sort is Sort.WORD and isinstance(token.text, str) and token.text[0].isupper()


def _is_sign(tokens: list[Token], i: int) -> bool:
    """Such as a currency's or a minus, which a translation may spell out."""
    own, before_number = tokens[i], any(own.sort is Sort.NUMBER for own in tokens[i + 1 : i + 2])
    if own.sort is not Sort.MARK:
        return False
    minus = own.key in "-−–" and before_number and own.after == ""
    return minus or own.key == "%" or unicodedata.category(own.key[0]) == "Sc"


def _has_leftovers(result: list[Token], match: Pair, machine: Pair) -> bool:
    """Whether it has a number that the new text does not account for, or a word that is gone."""
    old, new = ({own.key for own in tokens} for tokens in (match.source, machine.source))
    wanted = new | {own.key for own in machine.target}
    return any(
        own.key not in wanted
        and (own.sort is Sort.NUMBER or _is_capitalised(own) and own.key in old)
        for own in result
    )


def _spliced(changes: list[Change], kept: list[Piece], machine: Pair) -> list[Piece]:
    made = _pieces(machine, True, {n: n for n in range(len(machine.source))})
    placed: dict[int, list[int]] = defaultdict(list)  # the engine's words for a removed position
    homeless: list[list[int]] = []
    for change in changes:
        slots, stretches = runs(sorted(change.removed)), runs(sorted(change.inserted))
        if len(slots) > len(stretches) == 1:
            slots = [max(slots, key=lambda slot: sum(len(kept[k].token.key) for k in slot))]
        slots *= len(stretches) if len(slots) == 1 else 1
        if len(slots) != len(stretches):
            homeless += stretches
            continue
        for slot, stretch in zip(slots, stretches):
            placed[slot[0]] += stretch
    removed = {k for change in changes for k in change.removed}
    pieces: list[Piece] = []
    for k, piece in enumerate(kept):
        pieces += [made[n] for n in sorted(placed[k])] if k in removed else [piece]
    for stretch in runs(sorted(k for own in homeless for k in own)):
        at = _beside(stretch, made, pieces)
        pieces[at:at] = (made[k] for k in stretch)
    return pieces


def _pieces(pair: Pair, machine: bool, sources: dict[int, int]) -> list[Piece]:
    pieces = [Piece(token, [], (machine, k)) for k, token in enumerate(pair.target)]
    for i, k in sorted(pair.links):
        pieces[k].sources.extend([sources[i]] if i in sources else [])
    return pieces


def _compared(
    old: list[Token], new: list[Token], forced: Container[int]
) -> tuple[dict[int, int], list[Change]]:
    """For each old token that stays, its new position; and the changes."""
    same, changes = {}, []
    matcher = SequenceMatcher(None, list(map(_role, old)), list(map(_role, new)), autojunk=False)
    for kind, a, b, c, d in matcher.get_opcodes():
        if kind != "equal":
            for marks in (False, True):  # a word does not take the place of a full stop
                gone = {i for i in range(a, b) if (old[i].sort is Sort.MARK) == marks}
                come = {j for j in range(c, d) if (new[j].sort is Sort.MARK) == marks}
                changes += [Change(gone, come, set(), set())] if gone or come else []
            continue
        for i, j in zip(range(a, b), range(c, d)):
            if _spelling(old[i]) == _spelling(new[j]) and j not in forced:
                same[i] = j
            else:
                changes.append(Change({i}, {j}, set(), set()))
    return same, changes


def _role(token: Token) -> object:
    return token.key if token.sort in (Sort.WORD, Sort.MARK) else Sort.PLACEHOLDER


def _spelling(token: Token) -> object:
    if token.sort is Sort.WORD and isinstance(token.text, str):
        return token.key, token.text[1:].isupper()
    return token.text if token.sort is Sort.NUMBER else token.key


def _spread(
    changes: list[Change], same: dict[int, int], match: Pair, machine: Pair
) -> list[Change]:
    """A word that shares its translation with a changed one changes too. Changes may so merge."""
    done: list[Change] = []
    for change in changes:
        old, new, removed, inserted = change
        last = -1
        while (size := sum(map(len, change))) > last:
            last = size
            for pair, sources, targets in ((match, old, removed), (machine, new, inserted)):
                targets.update(k for i, k in pair.links if i in sources)
                sources.update(i for i, k in pair.links if k in targets)
            new.update(same[i] for i in old if i in same)
            old.update(i for i, j in same.items() if j in new)
            for other in [own for own in done if own.old & old or own.new & new]:
                done.remove(other)
                for positions, more in zip(change, other):
                    positions.update(more)
        done.append(change)
    for change in done:
        change.removed.update(_enclosed(change.removed, match))
        change.inserted.update(_enclosed(change.inserted, machine))
        if not change.inserted:
            change.removed.update(_hyphens(change.removed, match.target))
    return done


def _enclosed(positions: set[int], pair: Pair) -> list[int]:
    """The words with no link that lie between two of these."""
    free = set(range(len(pair.target))) - {k for _, k in pair.links}
    enclosed = (run for run in runs(sorted(free)) if {run[0] - 1, run[-1] + 1} <= positions)
    return [k for run in enclosed for k in run]


def _hyphens(positions: set[int], tokens: list[Token]) -> list[int]:
    """Those that join one of these words to another."""
    joining = (
        k for k, own in enumerate(tokens) if (own.before, own.key, own.after) == ("", "-", "")
    )
    return [k for k in joining if not positions.isdisjoint((k - 1, k + 1))]


def _beside(stretch: list[int], made: list[Piece], kept: list[Piece]) -> int:
    """Where to put words that replace none: by the nearest neighbour that the engine gave them."""
    if stretch[0] == 0 or stretch[-1] == len(made) - 1:
        return 0 if stretch[0] == 0 else len(kept)
    first, last = made[stretch[0]].token, made[stretch[-1]].token
    opens = last.after == "" and first.before != ""  # as a bracket does
    for distance in range(1, len(made)):
        sides = (stretch[0] - distance, True), (stretch[-1] + distance, False)
        for k, after in sides[::-1] if opens else sides:
            sources = set(made[k].sources if 0 <= k < len(made) else ())
            if own := [n for n, piece in enumerate(kept) if sources.intersection(piece.sources)]:
                return own[-1] + 1 if after else own[0]
    return len(kept)


def _carried(tokens: Sequence[Token]) -> Counter[str]:
    """What a translation has just as its source does, so that a repair can be checked by it."""
    found = Counter[str]()
    for token in tokens:
        if token.sort in (Sort.NUMBER, Sort.PLACEHOLDER):
            found[token.key] += 1
        else:
            found.update(mark for mark in f"{token.text}{token.after or ''}" if mark in _CARRIED)
    return found


def gaps(pieces: list[Piece]) -> Iterator[str]:
    """The white space before each piece: its own, or else what its neighbours ask for."""
    yield ""
    for (left, _, place), (right, _, next_place) in zip(pieces, pieces[1:]):
        if next_place == (place[0], place[1] + 1):
            yield right.before or ""
        elif right.sort is Sort.MARK and right.before is not None:
            yield right.before
        elif (
            left.sort is Sort.MARK and left.after == "" and (left.before != "" or left.key in "-'/")
        ):
            yield ""  # after an opening bracket or a hyphen
        else:
            known = [gap for gap in (right.before, left.after) if gap is not None]
            words = left.sort is right.sort is Sort.WORD
            spaced = not has_unspaced(f"{left.key[-1:]}{right.key[:1]}")
            yield max(known, key=len, default="") or " " * (spaced and (words or not known))
