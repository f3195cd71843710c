"""The two models that decoders are compared on, as text, compiled and binarised for Moses2."""

from benchmarks import corpora
from benchmarks.measure import Bench

REFERENCE = '"$DATA/../moses-reference/multi30k-de-en"'
TRAINING = {
    "multi30k": f"multi30k.train.de multi30k.train.en {REFERENCE}/links.gz",
    "europarl": "europarl.100k.fr europarl.100k.en europarl.links",
}
UNTUNED_INI = """[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
6
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TranslationModel0 num-features=4 path=phrase-table.gz \
input-factor=0 output-factor=0
LexicalReordering name=LexicalReordering0 num-features=6 type=wbe-msd-bidirectional-fe-allff \
input-factor=0 output-factor=0 path=reordering-table.gz
Distortion
KENLM name=LM0 factor=0 path=lm.bin order=5
[weight]
LexicalReordering0= 0.3 0.3 0.3 0.3 0.3 0.3
Distortion0= 0.3
LM0= 0.5
WordPenalty0= -1
PhrasePenalty0= 0.2
TranslationModel0= 0.2 0.2 0.2 0.2
UnknownWordPenalty0= 1"""


def multi30k(bench: Bench) -> str:
    """Moses's own links and tuned weights. The input is the 2,014 held-out lines, three times."""
    corpora.multi30k(bench)
    bench.prepare(
        "multi30k-model",
        f"""{_train("multi30k")}
        sed 's/.wbe-msd-bidirectional-fe.gz/.gz/' {REFERENCE}/moses.ini > multi30k/moses.ini
        mt-compile multi30k/moses.ini multi30k/compiled""",
    )
    bench.run("for _ in 1 2 3; do cat multi30k.{test,dev}.de; done > multi30k/input")
    return "multi30k"


def europarl(bench: Bench) -> str:
    """100,000 pairs, fast_align's links and Moses's initial weights; 5,000 held-out lines."""
    bench.require("fast_align")
    corpora.europarl(bench)
    bench.prepare(
        "europarl-model",
        f"""paste europarl.100k.{{fr,en}} | sed 's/\\t/ ||| /' > europarl.joined
        mt-symmetrize --method grow-diag-final-and <(fast_align -i europarl.joined -d -o -v) \
          <(fast_align -i europarl.joined -d -o -v -r) > europarl.links
        {_train("europarl")}
        echo '{UNTUNED_INI}' > europarl/moses.ini
        cat europarl.{{test,dev}}.fr <(tail -n 1000 europarl.all.fr) > europarl/input
        mt-compile europarl/moses.ini europarl/compiled""",
    )
    return "europarl"


def _train(model: str) -> str:
    return f"""mt-phrases {TRAINING[model]} -o {model} --smoothing none
        mt-lm train -o 5 < {TRAINING[model].split()[1]} | mt-lm compile - {model}/lm.bin"""


def binarise(model: str, folder: str) -> str:
    """The least that Moses2 needs: reordering scores joined to the table, then one program."""
    return f"""cd {model}; rm -rf {folder}
        paste -d '|' <(gzip -dc phrase-table.gz) \
            <(gzip -dc reordering-table.gz | cut -d '|' -f 7) \
          | sed 's/|| *|\\( [^|]*\\)$/|| {{{{LexRO\\1}}}}/' > joined
        CreateProbingPT2 --num-scores 4 --num-lex-scores 6 --log-prob --input-pt joined \
          --output-dir {folder} >&2
        rm joined"""


def for_moses2(bench: Bench, model: str) -> str:
    """Its moses.ini. As binarize4moses2.perl does, this keeps 100 translations of each phrase."""
    bench.require("moses2", "CreateProbingPT2")
    bench.prepare(f"{model}-moses2", moses2_setup(model, TRAINING[model]))
    return f"{model}/top/moses.ini"


def moses2_setup(model: str, training: str) -> str:
    return f"""mt-phrases {training} -o {model}/top --smoothing none --top 100
        {binarise(f"{model}/top", "probing")}
        sed -e 's|PhraseDictionaryMemory\\(.*\\)path=[^ ]*|ProbingPT\\1path={model}/top/probing|' \
            -e 's|path=reordering[^ ]*|property-index=0|; s|lm.bin|{model}/lm.bin|' \
          ../moses.ini > moses.ini"""
