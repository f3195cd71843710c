"""The decoder's flags, as Moses spells them. Each may also be a section of moses.ini."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from mtpipe.decoder.config import CHART_SEARCHES, CONSTRAINT, INPUT, Config
from mtpipe.decoder.mapping import SECTIONS, WORD
from mtpipe.errors import UserError
from mtpipe.files import StrPath
from mtpipe.formats.moses_ini import Ini, Line, is_true, weight_lines
from mtpipe.formats.old_ini import modernised
from mtpipe.parallel import usable_cores

MODEL_SECTIONS = ("feature", "weight", "description", *SECTIONS)
XML_MODES = ("pass-through", "ignore", "inclusive", "exclusive", "constraint")
MAX_EFFORT = 250
NETWORKS, LATTICES = "1", "2"  # as -inputtype
# For a model that was not tuned on lattices. The weights are in units of `Config.scale`.
_INPUT_FEATURE, _INPUT_WEIGHTS = f"{INPUT} skip-count=1 unknown-count=1", (1.0, 2.0, 2.0)
_TEXT_ONLY = ("a hierarchical model", "-xml-input", "-monotone-at-punctuation")
_CLASHES = {
    "lattice input": _TEXT_ONLY,
    "forced decoding": _TEXT_ONLY,
    "-output-search-graph": ("a hierarchical model",),
    "-recover-input-path": ("text as input",),
}


class Values(NamedTuple):
    """What follows a flag. `parse` raises ValueError or TypeError if it is wrong."""

    syntax: str
    parse: Callable[..., Any]


class NBest(NamedTuple):
    file: str
    size: int
    distinct: bool


def _number(kind: type, low: float, high: float = math.inf) -> Values:
    def parse(text: str) -> float:
        if not low <= kind(text) <= high or math.isinf(kind(text)):
            raise ValueError
        return kind(text)

    name = "N" if kind is int else "X"
    return Values(f"{name} ({low} to {high})" if high < math.inf else name, parse)


def _choice(*choices: str) -> Values:
    return Values("|".join(choices), lambda text: choices[choices.index(text)])


def _switch(text: str = "1") -> bool:
    return is_true(text)


def _n_best(file: str, size: str, distinct: str = "") -> NBest | None:
    wanted = NBest(file, _SIZE.parse(size), bool(_choice("", "distinct").parse(distinct)))
    return wanted if wanted.size else None


def _threads(text: str) -> int:
    return usable_cores() if text == "all" else _number(int, 1, 1024).parse(text)


_SWITCH, _FILE, _TEXT = Values("", _switch), Values("FILE", str), Values("TEXT", str)
_COUNT, _SIZE = _number(int, 0), _number(int, 0, 100_000)
_BEAM = Values("N", lambda text: _COUNT.parse(text) or 100_000)  # 0 is no limit


def _flag(default: Any, values: Values, help: str, *aliases: str) -> Any:
    return field(default=default, metadata={"values": values, "help": help, "aliases": aliases})


@dataclass(frozen=True)
class Settings:
    config: str = _flag("", _FILE, "The model's moses.ini. Required.", "f")
    input_file: str = _flag("-", _FILE, "Read this, not stdin.", "i")
    inputtype: str = _flag(
        "0",
        _choice("0", NETWORKS, LATTICES, "3"),
        "1 for confusion networks, 2 for lattices in PLF. Default: 0, for text, as is 3.",
    )
    constraint: tuple[str, ...] = _flag(
        (), Values("FILE...", lambda *paths: paths), "Force the translations in these files."
    )
    threads: int = _flag(1, Values("N|all", _threads), "Default: the usable cores.", "th")
    verbose: int = _flag(1, _COUNT, "0 is the same as --quiet.", "v")
    show_weights: bool = _flag(False, _SWITCH, "Print the weights and stop.")
    weight_overwrite: str = _flag(
        "", Values("TEXT", lambda *words: " ".join(words)), "Other weights, as 'LM0= 0.4'."
    )

    distortion_limit: int = _flag(-1, _number(int, -1), "0 is monotone, -1 unlimited.", "dl")
    early_distortion_cost: bool = _flag(False, _SWITCH, "Count a last jump, to the end.", "edc")
    monotone_at_punctuation: bool = _flag(False, _SWITCH, "No reordering across it.", "mp")
    max_phrase_length: int = _flag(20, _number(int, 1), "In source words. Default: 20.")
    max_chart_span: tuple[int, ...] = _flag(
        (),
        Values("N...", lambda *texts: tuple(map(_COUNT.parse, texts))),
        "The most words that a hierarchical rule spans. Default: 20.",
    )
    max_trans_opt_per_coverage: int = _flag(
        5000, _COUNT, "Options for each span; 0 for all. Default: 5000."
    )
    max_partial_trans_opt: int = _flag(
        10_000, _COUNT, "Options for each span between a path's steps. Default: 10000."
    )
    xml_input: str = _flag("pass-through", _choice(*XML_MODES), "What markup does.", "xi")
    placeholder_factor: int = _flag(0, _number(int, 1), "Put the entities of <ne> in the output.")
    drop_unknown: bool = _flag(False, _SWITCH, "Drop unknown words that have no digit.", "du")

    effort: float = _flag(
        0,
        _number(float, 0.05, MAX_EFFORT),
        "Widen or narrow the search by this factor. Default: 1, or less with several LMs.",
    )
    search_algorithm: str = _flag(
        "", _choice("0", "1", *CHART_SEARCHES), "Match Moses's plain, cube or chart search."
    )
    stack: int = _flag(0, _BEAM, "Match Moses's plain search with this stack size.", "s")
    cube_pruning_pop_limit: int = _flag(0, _BEAM, "Match cube pruning with this limit.", "cbp")
    beam_threshold: float = _flag(
        1, _number(float, 0, 1), "Keep hypotheses within this ratio of the best; 0 for all.", "b"
    )
    minimum_bayes_risk: bool = _flag(False, _SWITCH, "Choose by expected BLEU.", "mbr")
    mbr_size: int = _flag(200, _number(int, 1, 10_000), "Candidates for -mbr. Default: 200.")
    mbr_scale: float = _flag(1.0, _number(float, 0), "Scales their scores. Default: 1.")

    output_factors: tuple[int, ...] = _flag(
        (WORD,),
        Values("N...", lambda *texts: tuple(map(_COUNT.parse, texts))),
        "The target factors to print. Default: 0.",
    )
    report_all_factors: bool = _flag(False, _SWITCH, "Print every target factor.")
    output_factor_delimiter: str = _flag("", _TEXT, "Between them. Default: as in the input.")
    report_segmentation: bool = _flag(False, _SWITCH, "Follow each phrase with its |i-j|.", "t")
    print_alignment_info: bool = _flag(False, _SWITCH, "Follow each line with ||| and its links.")
    alignment_output_file: str = _flag("", _FILE, "Write the word links here.")
    output_hypo_score: bool = _flag(False, _SWITCH, "Start each line with its score.")
    recover_input_path: bool = _flag(False, _SWITCH, "Start with the lattice's words and |||.")
    output_search_graph: str = _flag("", _FILE, "Write the search's hypotheses here.", "osg")
    mark_unknown: bool = _flag(False, _SWITCH, "Mark unknown words.", "mu")
    unknown_word_prefix: str = _flag("UNK", _TEXT, "Before a marked word. Default: UNK.")
    unknown_word_suffix: str = _flag("", _TEXT, "After a marked word.")

    n_best_list: NBest | None = _flag(
        None, Values("FILE N [distinct]", _n_best), "Write N translations a line; FILE may be -."
    )
    n_best_factor: int = _flag(0, _COUNT, "Has no effect: distinct lists are never cut short.")
    include_segmentation_in_n_best: bool = _flag(False, _SWITCH, "Add a column of spans.")
    print_alignment_info_in_n_best: bool = _flag(False, _SWITCH, "Add a column of word links.")
    start_translation_id: int = _flag(0, _COUNT, "The first line's number in n-best lists.")

    # Moses's scripts pass these.
    labeled_n_best_list: str = _flag("", _choice("true", "1"), "Has no effect.")
    non_terminals: str = _flag("", _choice("X"), "Has no effect.")
    rule_limit: int = _flag(0, _COUNT, "Has no effect.")
    phrase_drop_allowed: bool = _flag(False, _SWITCH, "Has no effect: a phrase may be empty.", "da")
    text_type: str = _flag("", _TEXT, "Has no effect.")

    @property
    def needs_lattices(self) -> bool:
        """To be forced, text is read as a lattice with one path."""
        return self.inputtype in (NETWORKS, LATTICES) or bool(self.constraint)


FLAGS = {flag.name.replace("_", "-"): flag for flag in fields(Settings)}
_FULL_NAMES = {alias: name for name, f in FLAGS.items() for alias in (name, *f.metadata["aliases"])}


def parse_arguments(arguments: Sequence[str]) -> dict[str, Any]:
    """Settings by field name. A flag has one dash or two, and takes all that follows it."""
    groups: list[list[str]] = []
    for argument in arguments:
        if flag := re.fullmatch(r"--?([A-Za-z][\w-]*)(?:=(.*))?", argument):
            groups.append([part for part in flag.groups() if part is not None])
        elif groups:
            groups[-1].append(argument)
        else:
            raise UserError(f"{argument} follows no flag; give the model as -f moses.ini")
    return dict(_parse(name, values, f"-{name}") for name, *values in groups)


def read_ini(path: StrPath, overrides: Mapping[str, Any]) -> tuple[Config, Settings]:
    from mtpipe.decoder.features.registry import KINDS  # here, so that --help needs no Numba

    ini = modernised(Ini.read(path))
    config = Config.of(ini, KINDS)  # first, since a feature says more than the flags that it needs
    found: dict[str, Any] = {"threads": usable_cores()}
    for name, lines in ini.sections.items():
        if lines and name not in MODEL_SECTIONS:
            try:
                key, value = _parse(
                    name, " ".join(line.text for line in lines).split(), f"[{name}]"
                )
            except UserError as error:
                raise ini.error(str(error), lines[0].number) from None
            found[key] = value
    settings = Settings(**(found | dict(overrides)))
    if settings.inputtype in (NETWORKS, LATTICES) and not config.of_kind(INPUT):
        weights = weight_lines({f"{INPUT}0": [weight * config.scale for weight in _INPUT_WEIGHTS]})
        config = Config.of(ini.extended({"feature": [_INPUT_FEATURE], "weight": weights}), KINDS)
    for feature in [] if settings.constraint else config.of_kind(CONSTRAINT):
        settings = replace(settings, constraint=tuple(map(str, ini.locate_all(feature))))
    for feature in config.of_kind("Distortion") if settings.early_distortion_cost else ():
        feature.settings["early"] = "true"  # features do not see the flags
    config.overwrite_weights([Line(None, settings.weight_overwrite)])
    _check_together(config, settings)
    return config, settings


def _check_together(config: Config, settings: Settings) -> None:
    asked = {
        "lattice input": settings.inputtype in (NETWORKS, LATTICES),
        "forced decoding": settings.constraint,
        "-output-search-graph": settings.output_search_graph,
        "-recover-input-path": settings.recover_input_path,
        "-xml-input": settings.xml_input != "pass-through",
        "-monotone-at-punctuation": settings.monotone_at_punctuation,
        "a hierarchical model": config.hierarchical,
        "text as input": settings.inputtype not in (NETWORKS, LATTICES),
    }
    for one, others in _CLASHES.items():
        for other in others:
            if asked[one] and asked[other]:
                raise UserError(f"{one} is not supported with {other}; do without one of them")
    if [settings.input_file, *settings.constraint].count("-") > 1:
        raise UserError("only one input can be - (stdin); give the others as files")


def _parse(name: str, texts: list[str], spelling: str) -> tuple[str, Any]:
    if re.fullmatch(r"(ttable|lmodel|distortion)-file|weight-[a-z]{1,2}", name):
        raise UserError(f"{spelling} is from before Moses 2; rewrite it as [feature] and [weight]")
    if name not in _FULL_NAMES:
        raise UserError(f"{spelling} is not supported; remove it (mt-decode --help lists what is)")
    flag = FLAGS[_FULL_NAMES[name]]
    values = flag.metadata["values"]
    try:
        if not texts and values is not _SWITCH:
            raise ValueError
        return flag.name, values.parse(*texts)
    except (ValueError, TypeError, OverflowError):
        given = " ".join(texts) or "nothing"
        raise UserError(f"{spelling} takes {values.syntax or 'no value'}, not {given}") from None
