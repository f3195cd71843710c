"""The decoder's cases in Moses's regression suite, whose folder is to be given with --peers.

A case agrees if each translation and its score do, and the score at each rank of its n-best lists.
Where two translations tie, either will do. One that differs from the suite's truth, or lacks its
language model, is also compared with `moses` on the same files. One that is refused for a binary
table is also run on the text that the table was made from. Both are counted apart.
"""

import gzip
import re
import shlex
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import Bench, MissingPeer
from mtpipe.decoder.settings import read_ini
from mtpipe.errors import UserError
from mtpipe.formats.n_best import parse_features

TOLERANCE = 0.01
MOSES_BEAM = "-s 200"
STAND_IN = "${MODEL_PATH}/lexicalized-reordering/europarl.lm"
TEXT_TABLES = {
    r"basic-surface-(binptable/\S+|ondisk|probing\S*)": "basic-surface-only/phrase-table.gz",
    r"lexicalized-reordering(-bin/phrase-table|-cn/fr-en|/probing\S*)": (
        "lexicalized-reordering/phrase-table.0-0.gz"
    ),
    r"lexicalized-reordering-bin/(reordering\S+)": r"lexicalized-reordering/\2.0.5.0-0.gz",
    r"multi-factor-binptable/(phrase\S+)": r"multi-factor/\2",
    r"multi-factor/(binary/phrase-table|ondisk)": "multi-factor/phrase-table.0-0.gz",
}
PATH = re.compile(r"\$\{\w+\}[^\s,]*(?:,\d\S*)?")


class Results(NamedTuple):
    texts: list[str]
    scores: list[float]
    lists: dict[int, list[str]]  # for each sentence, the feature values at each rank


def run(bench: Bench) -> None:
    suites = [folder for folder in bench.peers if (folder / "tests/phrase.2fac").is_dir()]
    if not suites:
        raise MissingPeer("the folder of moses-regression-tests")
    counts = Counter[str]()
    for pattern in ("phrase.*", "chart.hierarchical*"):
        for folder in sorted(suites[0].glob(f"tests/{pattern}")):
            if re.search(bench.only, folder.name):
                verdicts = Case(bench, folder).verdicts()
                print(f"{folder.name}: {'; '.join(verdicts)}", flush=True)
                counts["; ".join(verdict.partition(" (")[0] for verdict in verdicts)] += 1
    for verdicts, count in sorted(counts.items()):
        print(f"{count:3} {verdicts}")


class Case:
    def __init__(self, bench: Bench, folder: Path) -> None:
        self._bench, self._folder, self._work = (
            bench,
            folder,
            bench.work / "regression" / folder.name,
        )
        self._work.mkdir(parents=True, exist_ok=True)
        self._ini = re.sub(r"#.*", "", _text(folder / "moses.ini"))

    def verdicts(self) -> list[str]:
        if not (refusal := self._refusal()):
            return self._compared()
        self._ini, given = _with_text_tables(self._ini), self._ini
        if self._ini == given or self._refusal():
            return [f"refused ({refusal})"]
        first, *others = self._compared()
        return [f"refused ({refusal})", f"from the text table, {first}", *others]

    def _refusal(self) -> str:
        """The decoder's message, less its remedies."""
        (self._work / "moses.ini").write_text(self._located(self._ini))
        try:
            self._config, self._settings = read_ini(self._work / "moses.ini", {})
        except UserError as error:
            names = re.sub(r"^\S+: (not supported: )?|;.*| is not supported", "", str(error))
            return ", ".join(dict.fromkeys(names.split(", ")))
        return ""

    def _located(self, text: str) -> str:
        suite = self._folder.parent.parent
        for name, path in ("LM", suite / "lm"), ("MODEL", suite / "models"), ("TEST", self._folder):
            text = text.replace(f"${{{name}_PATH}}", str(path))
        return text

    def _compared(self) -> list[str]:
        if self._settings.show_weights:
            return [self._weights_compared()]
        files = {path: Path(self._located(path)) for path in PATH.findall(self._ini)}
        if missing := [path for path, file in files.items() if not _found(file)]:
            verdicts = [f"lacks files ({', '.join(files[path].name for path in missing)})"]
            if not all(re.search(r"lm[^/]*$", path) for path in missing):
                return verdicts
            self._ini = PATH.sub(
                lambda path: STAND_IN if path[0] in missing else path[0], self._ini
            )
            return verdicts + self._beside_moses("with a stand-in LM, ")
        truth = _truth(_text(self._folder / "truth/results.txt"))
        verdict = self._verdict(truth, "")
        return [verdict, *(self._beside_moses("") if verdict.startswith("differs") else [])]

    def _verdict(self, theirs: Results, whose: str) -> str:
        """Our default beam is narrower than Moses's."""
        for flags in ("", MOSES_BEAM):
            if not (difference := self._difference(self._ours(flags), theirs)):
                return f"agrees{whose and f' with {whose}'}{flags and f' at {flags}'}"
        return f"differs{whose and f' from {whose}'} ({difference})"

    def _weights_compared(self) -> str:
        self._bench.run(f"mt-decode -f {self._work}/moses.ini > {self._work}/weights")
        truth = re.findall(r"WEIGHT_\d+=(.*)", _text(self._folder / "truth/results.txt"))
        ours, theirs = (
            {name: [f"{w:.4f}" for w in own] for name, own in parse_features(text).items()}
            for lines in (_text(self._work / "weights").splitlines(), truth)
            for text in [" ".join(line for line in lines if "UNTUNEABLE" not in line)]
        )
        return "agrees" if sorted(ours.values()) == sorted(theirs.values()) else "differs (weights)"

    def _ours(self, flags: str) -> Results:
        self._write_files()
        self._bench.run(self._call(f"mt-decode -f moses.ini -i input {flags}", "ours"))
        return self._results("ours")

    def _write_files(self) -> None:
        """Some cases are in Latin-1, and some lattices have factors that the model does not."""
        source = self._folder / "to-translate.txt"
        text, ini = _text(source), self._located(self._ini)
        if text.encode() != source.read_bytes():
            ini = self._located(PATH.sub(lambda path: self._recoded(path[0]), self._ini))
        if self._settings.needs_lattices and not self._config.ini.sections["input-factors"][1:]:
            text = re.sub(r"\|[A-Z]+", "", text)
        (self._work / "input").write_text(text, "utf-8")
        (self._work / "moses.ini").write_text(ini)

    def _recoded(self, path: str) -> str:
        [source, *_] = _found(Path(self._located(path)))
        (copy := self._work / source.name.removesuffix(".gz")).write_text(_text(source), "utf-8")
        return str(copy)

    def _beside_moses(self, how: str) -> list[str]:
        """It is given KenLM and text tables, as we read them."""
        try:
            self._bench.require("moses")
        except MissingPeer:
            return []
        self._write_files()
        ini = re.sub(r"IRSTLM(?!\d)", "KENLM name=IRSTLM0", _text(self._work / "moses.ini"))
        ini = re.sub(r"(\[lmodel-file\]\s+)1 ", r"\g<1>8 ", ini)
        ini = re.sub(r"PhraseDictionaryBinary(?!\d)", _text_table_namer(), ini)
        ini = re.sub(r"(?m)^1( \d \d \d /)", r"0\1", ini)
        text, flags = _text(self._work / "input"), "-v 0"
        if self._settings.inputtype == "1" and self._settings.n_best_list:
            text = "\n".join(map(_without_repeats, text.split("\n")))
        if self._settings.n_best_list:
            flags += " -b 0"  # or its threshold leaves entries out
        (self._work / "peer.ini").write_text(ini)
        (self._work / "peer.input").write_text(text, "utf-8")
        name = (
            f"../moses-{zlib.crc32((ini + text + flags).replace(self._folder.name, '').encode())}"
        )
        call = self._call(f"moses -f peer.ini -i peer.input {flags}", name)
        self._bench.prepare(name[3:], f"{call} || rm {name}")
        if not (self._work / name).exists():
            return [f"{how}moses fails"]
        return [how + self._verdict(self._results(name), "moses")]

    def _call(self, decoder: str, name: str) -> str:
        _, size, distinct = self._settings.n_best_list or ("", 0, False)
        lists = f"-n-best-list {name}.list {size} {'distinct' * distinct}" * bool(size)
        return f"cd {shlex.quote(str(self._work))}; {decoder} -output-hypo-score {lists} > {name}"

    def _results(self, name: str) -> Results:
        rows = [line.partition(" ") for line in _text(self._work / name).splitlines()]
        lists = defaultdict(list)
        if rows and self._settings.n_best_list:
            for line in _text(self._work / f"{name}.list").splitlines():
                number, _, values, *_ = line.split("|||")
                lists[int(number)].append(values)
        return Results([row[2] for row in rows], [float(row[0] or 0) for row in rows], lists)

    def _difference(self, ours: Results, theirs: Results) -> str:
        """Moses scores an empty line as 0."""
        if len(ours.texts) != len(theirs.texts):
            return f"{len(ours.texts)} lines, not {len(theirs.texts)}"
        gaps = [a - b for a, b, text in zip(ours.scores, theirs.scores, ours.texts) if text.strip()]
        if found := _gaps(gaps, "translations"):
            return found
        for ours_text, text in zip(ours.texts, theirs.texts):
            if ours_text.split("|||")[-1].split() != text.split("|||")[-1].split():
                print(f"  a tie: {ours_text} / {text}")
        listed = [(ours.lists[number], own) for number, own in theirs.lists.items()]
        if any(len(a) < len(b) for a, b in listed):
            return "an n-best list is shorter"
        gaps = [self._score(a) - self._score(b) for pair in listed for a, b in zip(*pair)]
        return _gaps(gaps, "n-best entries")

    def _score(self, values: str) -> float:
        named = self._config.named(self._config.weights)
        weights = {_plain(name): own for name, own in named.items()}
        features = [(_plain(name), own) for name, own in parse_features(values).items()]
        return sum(w * value for name, own in features for w, value in zip(weights[name], own))


def _plain(name: str) -> str:
    """In an old ini, a feature's name follows from how its file is stored."""
    return re.sub("Binary|Memory|IRST|KEN", "", name)


def _gaps(gaps: list[float], things: str) -> str:
    higher, lower = (sum(sign * gap > TOLERANCE for gap in gaps) for sign in (1, -1))
    return f"of {len(gaps)} {things}, {higher} score higher and {lower} lower" * (
        higher + lower > 0
    )


def _truth(text: str) -> Results:
    lists = defaultdict(list)
    for number, values in re.findall(r"TRANSLATION_(\d+)_NBEST_\d+=.*?\|\|\|([^|\n]*)", text):
        lists[int(number)].append(values)
    scores = [float(score) for score in re.findall(r"SCORE_\d+ = (.*)", text)]
    return Results(re.findall(r"TRANSLATION_\d+=(.*)", text), scores, lists)


def _with_text_tables(ini: str) -> str:
    """The features keep their names."""
    lines = ini.split("\n")
    for binary, text in TEXT_TABLES.items():
        for number, line in enumerate(lines):
            changed = re.sub(rf"(\{{MODEL_PATH\}}/){binary}", rf"\1{text}", line)
            if changed != line:
                kinds = r"^(ProbingPT|PhraseDictionaryOnDisk)"
                name = "" if "name=" in line else r" name=\g<1>0"
                changed = re.sub(kinds, f"PhraseDictionaryMemory{name}", changed)
                lines[number] = re.sub(r"^2 ", "0 ", changed)
    return "\n".join(lines)


def _text_table_namer() -> Callable[[re.Match[str]], str]:
    numbers = iter(range(10))
    return lambda _: f"PhraseDictionaryMemory name=PhraseDictionaryBinary{next(numbers)}"


def _without_repeats(column: str) -> str:
    """Of two arcs with one word, only we leave the worse out of n-best lists."""
    fields = column.split()
    best = {word: p for p, word in sorted(zip(map(float, fields[1::2]), fields[::2]))}
    return " ".join(f"{word} {probability}" for word, probability in best.items())


def _found(path: Path) -> list[Path]:
    return [file for file in (path, Path(f"{path}.gz")) if file.is_file()]


def _text(path: Path) -> str:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    try:
        return data.decode()
    except UnicodeError:
        return data.decode("latin-1")
