"""The prepared text that comparisons share."""

from benchmarks.measure import Bench


def multi30k(bench: Bench) -> None:
    """Make multi30k.{train,dev,test}.{de,en,cs}."""
    bench.prepare(
        "multi30k",
        """for l in de en cs; do for part in train:train dev:val test:test_2016_flickr; do
             gzip -dc "$DATA/multi30k/tok/${part#*:}.$l.gz" > multi30k.${part%:*}.$l
           done; done""",
    )


def europarl(bench: Bench) -> None:
    """Make europarl.{all,100k,dev,test}.{fr,en}: tokenised, lower-cased, training pairs cleaned."""
    bench.prepare(
        "europarl",
        """for l in fr en; do for part in train dev test; do
             gzip -dc "$DATA/europarl-fr-en/$part.$l.gz" | mt-tokenize -l $l --lowercase \
               > europarl.$part.$l
           done; head -n 100000 europarl.train.$l > europarl.head.$l; done
           mt-clean europarl.train.{fr,en} europarl.all.{fr,en}
           mt-clean europarl.head.{fr,en} europarl.100k.{fr,en}""",
    )
