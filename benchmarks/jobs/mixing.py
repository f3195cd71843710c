"""Test BLEU of a small in-domain corpus and a large news one, joined and then mixed."""

from benchmarks.measure import Bench

# Of the messages with different sources, a fifth are for dev and a fifth for test.
TEXTS = r"""mt-import -s en -t de "$DATA"/formats/gettext/{plone.de.po.gz,django.de.po} \
    | awk -F'\t' '!seen[tolower($1)]++ {
        n++; part = n % 5 == 0 ? "test" : n % 5 == 1 ? "dev" : "train"
        print $1 > ("messages." part ".en"); print $2 > ("messages." part ".de") }'
  for l in de en; do
    gzip -dc "$DATA/multi30k/raw/train.$l.gz" | sed -n 1,3000p > captions.train.$l
    gzip -dc "$DATA/multi30k/raw/val.$l.gz" > captions.dev.$l
    gzip -dc "$DATA/multi30k/raw/test_2016_flickr.$l.gz" > captions.test.$l
  done"""
TASKS = {"messages": "SRC=en TGT=de", "captions": "SRC=de TGT=en"}


def run(bench: Bench) -> None:
    bench.prepare("mixing", TEXTS)
    for name, languages in TASKS.items():
        corpora = f'TRAIN="{name}.train $DATA/mixed-de-en/train" DEV={name}.dev TEST={name}.test'
        make = f"mt-make -s {languages} {corpora} score"
        bench.run(
            f"""{make} WORK={name}.joined WEIGHTS='1 1' >&2
            {make} WORK={name}.mixed >&2
            mt-make --compare {name}.joined {name}.mixed"""
        )
