"""Test BLEU of a small in-domain corpus and a large general one, joined and then mixed."""

from benchmarks.measure import Bench

# Of the messages with different sources, a fifth are for dev and a fifth for test.
TEXTS = r"""mt-import -s en -t de "$DATA"/formats/gettext/{plone.de.po.gz,django.de.po} \
    | awk -F'\t' '!seen[tolower($1)]++ {
        n++; part = n % 5 == 0 ? "test" : n % 5 == 1 ? "dev" : "train"
        print $1 > ("messages." part ".en"); print $2 > ("messages." part ".de") }'
  first() { gzip -dc "$DATA/$2.$l.gz" | sed -n 1,$1p > $3.$l; }
  for l in de en fr; do
    for n in 2000 3000; do
      first $n multi30k/raw/train captions$n.train
      first $n multi30k/raw/val captions$n.dev
      first $n multi30k/raw/test_2016_flickr captions$n.test
    done
  done
  for l in en fr; do first 100000 europarl-fr-en/train parliament; done"""
# The small corpus, the large one, and their languages.
TASKS = [
    ("captions2000", "parliament", "SRC=en TGT=fr"),
    ("messages", "$DATA/mixed-de-en/train", "SRC=en TGT=de"),
    ("captions3000", "$DATA/mixed-de-en/train", "SRC=de TGT=en"),
]


def run(bench: Bench) -> None:
    bench.prepare("mixing", TEXTS)
    for name, general, languages in TASKS:
        corpora = f'TRAIN="{name}.train {general}" DEV={name}.dev TEST={name}.test'
        make = f"mt-make -s {languages} {corpora} score"
        bench.run(
            f"""{make} WORK={name}.joined WEIGHTS='1 1' >&2
            {make} WORK={name}.mixed >&2
            mt-make --compare {name}.joined {name}.mixed"""
        )
