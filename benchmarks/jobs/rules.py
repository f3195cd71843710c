"""A hierarchical rule table for 2,000 pairs of Multi30k, against train-model.perl -hierarchical.

Give Moses's scripts/training as one of the --peers.
"""

from benchmarks import corpora
from benchmarks.jobs.phrases import aligned
from benchmarks.measure import Bench, report
from benchmarks.peers import Peer

MOSES = Peer(
    "train-model.perl",
    """rm -rf rules-moses; mkdir -p rules-moses/model
    train-model.perl -root-dir rules-moses -corpus rules -f de -e en -alignment-file rules.de-en \
      -alignment links -first-step 4 -last-step 6 -hierarchical -glue-grammar -cores 1 >&2""",
)


def run(bench: Bench) -> None:
    """Time both on one core, and check that they find the same rules."""
    bench.require(MOSES.name)
    corpora.multi30k(bench)
    bench.prepare("rules", "for l in de en; do head -n 2000 multi30k.train.$l > rules.$l; done")
    inputs = aligned(bench, "rules", "de", "en")
    ours = bench.time_ours(
        f"mt-phrases {inputs} -o rules --hierarchical --smoothing none --threads 1"
    )
    moses = bench.time_peer(MOSES)
    bench.run(
        """sides() { gzip -dc "$1"/rule-table.gz | cut -d '|' -f 1-4; }
        cmp <(sides rules) <(sides rules-moses/model); echo "$(sides rules | wc -l) rules" """
    )
    report("rule table, 2,000 pairs of Multi30k", ours, MOSES.name, moses)
