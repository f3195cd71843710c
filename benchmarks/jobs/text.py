"""The text filters beside Moses's Perl scripts, on 100,000 lines of French Europarl."""

from benchmarks.measure import Bench, report

# Each job reads what an earlier one of ours wrote.
JOBS = [
    (
        "mt-tokenize -l fr --threads 1 < text.raw > text.tok",
        "tokenizer.perl -q -l fr < text.raw > text.peer",
    ),
    (
        "mt-detokenize -l fr --threads 1 < text.tok > text.out",
        "detokenizer.perl -q -l fr < text.tok > text.peer",
    ),
    (
        "mt-truecase learn < text.tok > text.case",
        "train-truecaser.perl --corpus text.tok --model text.peer",
    ),
    (
        "mt-truecase apply --threads 1 text.case < text.tok > text.true",
        "truecase.perl --model text.case < text.tok > text.peer",
    ),
    (
        "mt-truecase undo --threads 1 < text.true > text.out",
        "detruecase.perl < text.true > text.peer",
    ),
]


def run(bench: Bench) -> None:
    """Needs Moses's scripts/tokenizer and scripts/recaser among the peers."""
    bench.require(*(peer.split()[0] for _, peer in JOBS))
    bench.prepare(
        "text", 'gzip -dc "$DATA/europarl-fr-en/train.fr.gz" | sed -n 1,100000p > text.raw'
    )
    for ours, peer in JOBS:
        name = ours.split(" -")[0].split(" <")[0]
        report(name, bench.time(ours), peer.split()[0], bench.time(peer))
