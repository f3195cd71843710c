"""`mt-clean --noisy` beside OpusFilter, on news and Tatoeba sentences of which a quarter are noise.

OpusFilter is told the languages, and needs the package pycld2, its fastest identifier. Its limits
were chosen on French news, as ours were. `noisy_aligner` adds its word aligner.
"""

import json

from benchmarks import noise
from benchmarks.measure import Bench, Cost, report, use_one_core
from benchmarks.peers import single

RULES = [
    {"LengthFilter": {"max_length": 80}},
    {"LengthRatioFilter": {"threshold": 2, "unit": "char"}},
    {"LongWordFilter": {}},
    {"CharacterScoreFilter": {"scripts": ["Latin", "Latin"], "thresholds": [0.9, 0.9]}},
    {"AlphabetRatioFilter": {"threshold": 0.5}},
    {"TerminalPunctuationFilter": {}},
    {"NonZeroNumeralsFilter": {}},
    {"SimilarityFilter": {"threshold": 0.75}},
]
SLOW_RULES = [{"RepetitionFilter": {}}, {"HtmlTagFilter": {}}]  # they take most of its time


def run(bench: Bench) -> None:
    use_one_core()
    for language in ("cs", "de"):
        rows, ours = time_ours(bench, language)
        for name, rules in [("quick rules", RULES), ("all rules", RULES + SLOW_RULES)]:
            peer = time_opusfilter(bench, rule_steps(language, rules))
            print(f"OpusFilter's {name}: {noise.outcome(bench, rows)}")
            report("mt-clean --noisy", ours, f"OpusFilter's {name}", peer)


def time_ours(bench: Bench, language: str) -> tuple[list[noise.Row], Cost]:
    rows = noise.corpus(bench, f"mixed-{language}-en/train", (language, "en"), "noisy")
    cost = bench.time_ours(f"mt-clean --noisy noisy.{{{language},en}} kept.{{src,tgt}}")
    print(f"{language}-en, {len(rows)} pairs: mt-clean {noise.outcome(bench, rows)}", flush=True)
    return rows, cost


def rule_steps(language: str, rules: list[dict]) -> list[dict]:
    filters = [{"Cld2Filter": {"languages": [language, "en"]}}, *rules]
    given, passed = [f"noisy.{language}", "noisy.en"], ["opus.src", "opus.tgt"]
    alike = {"letters_only": True, "lowercase": True}
    return [
        step("filter", inputs=given, outputs=passed, filters=filters),
        step("remove_duplicates", inputs=passed, outputs=["kept.src", "kept.tgt"], **alike),
    ]


def step(kind: str, **parameters: object) -> dict:
    return {"type": kind, "parameters": parameters}


def time_opusfilter(bench: Bench, steps: list[dict]) -> Cost:
    (bench.work / "opus.yaml").write_text(json.dumps({"steps": steps}))  # JSON is YAML too
    return bench.time_peer(single("opusfilter --overwrite opus.yaml"))
