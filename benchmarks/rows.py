"""A call of every command, and the input that it is timed on, at any scale.

The rows run in order, in a folder for each scale, and read what earlier rows wrote there. Those
that translate use the models in $LARGEST, so that only their input grows.
"""

import math
import re
import zlib
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

from benchmarks import models, peers
from benchmarks.jobs.decode import CUBE
from benchmarks.measure import Bench, Cost
from benchmarks.peers import Peer, single


class Input(NamedTuple):
    size: float  # at scale 1
    unit: str

    def at(self, scale: int) -> str:
        return f"{math.ceil(self.size * scale):,} {self.unit}"


PAIRS = Input(29, "pairs")  # at scale 1000, the whole of Multi30k
LINES = Input(29, "lines")
REPEATED = Input(290, "lines")  # for commands that only stream
HELD_OUT = Input(2, "lines")
DEV = Input(1, "lines")
FEW = Input(0.1, "lines")
UPDATES = Input(0.01, "updates")
SENTENCES = Input(10, "sentences")
DOCUMENTS = Input(1, "document pairs")
BASE = "google-t5/t5-small -s en -t de"

INPUTS = r"""
first() { awk -v n=$(($1 * SCALE)) 'NR <= n'; }
repeat() { for _ in {1..10}; do cat $1; done; }
for l in de en; do
  gzip -dc "$DATA/multi30k/raw/train.$l.gz" | first 29 > raw.$l
  gzip -dc "$DATA"/multi30k/raw/{val,test_2016_flickr}.$l.gz | first 2 > held.raw.$l
  first 1 < held.raw.$l > dev.raw.$l
  tail -n $SCALE held.raw.$l > test.raw.$l
  mt-tokenize -l $l --lowercase raw.$l > train.$l
  mt-tokenize -l $l --lowercase held.raw.$l > held.$l
  first 1 < held.$l > dev.$l
  head -n $(((SCALE + 9) / 10)) dev.$l > few.$l
  head -n 1 dev.$l > one.$l
  repeat train.$l > long.$l
  mkdir -p documents/$l; split -l 29 -a 3 raw.$l documents/$l/
done
repeat raw.de > text.raw
paste -d ' ' - - - - - < text.raw | sed G > paragraphs.de
awk 'NR % 53' train.de | first 10 > sentences.de
awk 'NR % 59' train.en | first 10 > sentences.en
awk '{ $2 = ""; print }' raw.en > hypotheses.en
for n in 1 2; do awk -v n=$n '{ $n = ""; print }' held.raw.en > system$n.en; done
sed 's|^[^ ]*|<p><b>&</b>|; s|$|</p>|' held.raw.de > page.html
mt-import -s de -t en raw.de raw.en -o memory.tmx
for way in forward reverse; do
  mt-align-words --links $way train.{de,en} > $way; repeat $way > long.$way
done
for l in de en; do mt-characters split raw.$l > characters.$l; done
mkdir -p model; echo "$INI" > model/moses.ini
"""


class Row(NamedTuple):
    script: str
    input: Input
    peer: Peer | None = None
    note: str = ""  # tells apart the rows of one command
    needs: str = ""  # a module of an optional extra
    setup: str = ""  # makes what only this row reads, and is not timed

    @property
    def command(self) -> str:
        """Such as mt-lm train."""
        return re.search(r"mt-[a-z-]+( [a-z]+(?= ))?", self.script)[0]

    @property
    def name(self) -> str:
        return f"`{self.command}`" + (f", {self.note}" if self.note else "")

    @property
    def installed(self) -> bool:
        return not self.needs or find_spec(self.needs) is not None

    def time(self, bench: Bench, scale: int, largest: int) -> Cost:
        variables = f"SCALE={scale} LARGEST=../{largest}\n"
        bench.run(variables + self.setup)
        return bench.time_ours(variables + self.script)


ALIGNED = "train.de train.en train.de-en.links"
BRIEFLY = "--layers 1 --updates $(((SCALE + 99) / 100))"
FIRST_WORDS = "cut -d ' ' -f 1 dev.en |"
ROWS = [
    *(Row(ours, REPEATED, peer) for ours, peer in peers.text_filters("de")),
    Row(
        "mt-clean long.de long.en clean.de clean.en",
        REPEATED,
        single("clean-corpus-n.perl long de en clean 1 80"),
    ),
    Row(
        "mt-split-sentences -l de --paragraphs blank paragraphs.de > out",
        REPEATED,
        peers.splitter("de", "paragraphs.de"),
    ),
    Row("mt-import -s de -t en memory.tmx -o imported", PAIRS, note="TMX"),
    Row("mt-align-docs documents/de documents/en > out", DOCUMENTS),
    Row(
        "mt-align-sentences sentences.de sentences.en > out",
        SENTENCES,
        peers.hunalign("sentences.de", "sentences.en"),
    ),
    Row(
        "mt-align-words train.de train.en --threshold 0.2 > train.de-en.links",
        PAIRS,
        peers.fast_align("train.de", "train.en"),
    ),
    Row(
        "mt-symmetrize --method grow-diag-final-and long.forward long.reverse > long.links",
        REPEATED,
        peers.atools("long.forward", "long.reverse"),
    ),
    Row("mt-links show long.{de,en,links} --lines $(wc -l < long.de) > out", REPEATED),
    Row("mt-links score train.de train.en forward reverse > out", PAIRS),
    Row("mt-links lexicon long.{de,en,links} > out", REPEATED),
    Row("mt-links bilingual long.{de,en,links} > out", REPEATED),
    Row("mt-classes learn -n 50 train.en > classes.tsv", LINES, peers.mkcls("train.en")),
    Row("mt-classes apply classes.tsv long.en > long.classes", REPEATED),
    Row("mt-classes tag cat long.en > out", REPEATED),
    Row("mt-classes join long.en long.classes > out", REPEATED),
    Row("mt-characters split text.raw > text.characters", REPEATED),
    Row("mt-characters join text.characters > out", REPEATED),
    Row("mt-characters align characters.de characters.en > out", PAIRS),
    Row(
        f"mt-phrases {ALIGNED} -o model --smoothing none --reordering wbe",
        PAIRS,
        peers.moses_tables("train", "de", "en"),
    ),
    Row("mt-filter-table model/phrase-table.gz $LARGEST/held.de > out", PAIRS),
    Row("mt-lm train -o 5 train.en > lm.arpa", LINES, peers.lmplz("train.en", "200M")),
    Row("mt-lm compile lm.arpa model/lm.bin", LINES, peers.build_binary("lm.arpa")),
    Row(
        "mt-lm interpolate lm.arpa held.arpa --dev one.en > out",
        LINES,
        setup="mt-lm train -o 5 held.en > held.arpa",
    ),
    Row("mt-lm select $LARGEST/held.en long.en > out", REPEATED),
    Row(
        "mt-lm score $LARGEST/model/lm.bin long.en > out",
        REPEATED,
        single("query -v sentence model/lm.bin < long.en > out"),
    ),
    Row(
        "mt-compile model/moses.ini model/compiled",
        PAIRS,
        Peer("CreateProbingPT2", models.binarise("model", "probing")),
    ),
    Row(
        "mt-decode -f $LARGEST/model/compiled/moses.ini < held.de > out",
        HELD_OUT,
        Peer(
            "moses2 CreateProbingPT2",
            f"moses2 -f model/top/moses.ini -threads 1 {CUBE} 400 < held.de > out",
            models.moses2_setup("model", ALIGNED),
        ),
    ),
    Row("mt-tune -f $LARGEST/model/compiled/moses.ini dev.de dev.en > out", DEV),
    Row(
        "mt-tune --rerank n-best dev.en > rerank.weights",
        DEV,
        note="reranking 10-best lists",
        setup="mt-decode -f $LARGEST/model/compiled/moses.ini -n-best-list n-best 10 < dev.de >&2",
    ),
    Row("mt-rerank rerank.weights n-best > out", DEV),
    Row(
        "mt-score raw.en < hypotheses.en > out",
        LINES,
        single("sacrebleu raw.en < hypotheses.en > out"),
    ),
    Row(
        "mt-score held.raw.en -i system1.en system2.en > out",
        HELD_OUT,
        single("sacrebleu held.raw.en -i system1.en system2.en --paired-bs > out"),
        note="two systems",
    ),
    Row(
        "rm -rf work; mt-make SRC=de TGT=en WORK=work TRAIN=raw DEV=dev.raw TEST=test.raw "
        "score > out",
        PAIRS,
    ),
    Row("mt-translate $LARGEST/work/system < held.raw.de > out", HELD_OUT),
    Row("mt-translate $LARGEST/work/system page.html -o pages --force", HELD_OUT, note="HTML"),
    Row(
        "coproc mt-serve $LARGEST/work/system --port 0; read -r url <&$COPROC; "
        "curl -sSf --noproxy '*' $url/translate -d source=de -d target=en -o out "
        "--data-urlencode q@dev.raw.de || failed=1; kill $!; wait $!; test -z $failed",
        DEV,
        needs="aiohttp",
        note="started, asked once and stopped",
    ),
    Row(
        "mt-learn ./taught raw",
        PAIRS,
        setup="rm -rf taught; cp -r $LARGEST/work/system taught",
    ),
    Row("mt-report -s held.raw.de -r held.raw.en system?.en -o out", HELD_OUT, note="two systems"),
    Row("mt-report -o out work", DEV, note="a build"),
    Row("mt-subword learn train.de train.en > bpe.model", PAIRS),
    Row("mt-subword apply $LARGEST/bpe.model long.de > long.pieces", REPEATED),
    Row("mt-subword undo long.pieces > out", REPEATED),
    Row(
        f"rm -rf net; mt-neural train dev.de dev.en --dev one.de --dev one.en {BRIEFLY} -o net",
        UPDATES,
        needs="torch",
    ),
    Row("mt-neural translate $LARGEST/net few.de > out", FEW, needs="torch"),
    Row("mt-neural score $LARGEST/net dev.de dev.en > out", DEV, needs="torch"),
    Row("rm -rf fast; mt-neural export $LARGEST/net dev.de dev.en -o fast", DEV, needs="torch"),
    Row(
        "mt-neural sample $LARGEST/language -n $(wc -l < few.en) > out",
        FEW,
        needs="torch",
        setup="test -d $LARGEST/language || mt-neural train dev.en --updates 1 -o language",
    ),
    Row(
        f"rm -rf changes; mt-neural adapt {BASE} dev.en dev.de --dev one.en --dev one.de "
        "--updates 1 -o changes",
        DEV,
        needs="transformers",
        note="one update",
    ),
    Row(f"mt-neural convert {BASE} -o converted", Input(0.001, "model"), needs="transformers"),
    Row("mt-embed sentences $LARGEST/net dev.de > out", DEV, needs="torch"),
    Row("mt-embed words --epochs 1 --min-count 1 train.en > vectors", LINES, needs="gensim"),
    Row(f"{FIRST_WORDS} mt-embed neighbours $LARGEST/vectors > out", DEV, needs="gensim"),
    Row(
        f"{FIRST_WORDS} sed 's/^/a man /' | mt-embed analogy $LARGEST/vectors > out",
        DEV,
        needs="gensim",
    ),
    Row("mt-embed plot vectors -n $(wc -l < few.en) -o out.svg", FEW, needs="gensim"),
]


def at_scale(bench: Bench, scale: int) -> Bench:
    """The setting for one scale, with its inputs made."""
    bench = replace(bench, work=bench.work / "rows" / str(scale))
    bench.work.mkdir(parents=True, exist_ok=True)
    script = f"SCALE={scale} INI='{models.UNTUNED_INI}'{INPUTS}"
    bench.prepare(f"inputs-{zlib.crc32(script.encode())}", script)
    return bench
