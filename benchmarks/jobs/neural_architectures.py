"""Short runs of convolutions and of the Transformer on Multi30k en-de, and their ensemble.

It takes 18 CPU minutes, and resumes if stopped.
"""

from benchmarks import corpora
from benchmarks.jobs.neural_training import SHORT_RUN, TRAIN
from benchmarks.measure import Bench

UPDATES = {"convolutional": 1800, "transformer": 1200}


def run(bench: Bench) -> None:
    corpora.multi30k(bench)
    for name, updates in UPDATES.items():
        bench.run(f"{TRAIN} {SHORT_RUN} --architecture {name} --updates {updates} -o {name}")
        bench.run(f"echo {name}; cut -f 1,4,7 {name}/progress.tsv")
    for models in (*UPDATES, " --with ".join(UPDATES)):
        bench.run(
            f"echo {models}; mt-neural translate {models} < multi30k.test.en "
            "| mt-score --tokenize none multi30k.test.de"
        )
