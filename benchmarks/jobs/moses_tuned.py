"""Moses's BLEU on Europarl 100k, untuned and after mert-moses.pl with kbMIRA.

Moses2 takes minutes for each round's distinct lists, so mt-decode stands in for it during tuning.
The model, the tuner and the decoder of the test set are Moses's.
"""

from benchmarks import models
from benchmarks.jobs.decode import CUBE
from benchmarks.measure import Bench


def run(bench: Bench) -> None:
    bench.require("mert-moses.pl", "kbmira")
    ini = models.for_moses2(bench, models.europarl(bench))
    bench.run(
        f"""rm -rf mert-work
        sed "s|path=|path=$PWD/europarl/compiled/|" europarl/compiled/moses.ini > untuned.ini
        mert-moses.pl "$PWD"/europarl.dev.{{fr,en}} "$(which mt-decode)" "$PWD/untuned.ini" \
          --mertdir "$(dirname "$(which kbmira)")" --no-filter-phrase-table --batch-mira \
          --return-best-dev --maximum-iterations 6 --predictable-seeds >&2
        sed '/^.weight/,$d' {ini} | cat - <(sed -n '/^.weight/,$p' mert-work/moses.ini) > tuned.ini
        for ini in {ini} tuned.ini; do echo $ini
          moses2 -f $ini {CUBE} 400 < europarl.test.fr | mt-score --tokenize none europarl.test.en
        done"""
    )
