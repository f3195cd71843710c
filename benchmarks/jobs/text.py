"""The text filters beside Moses's Perl scripts, on 100,000 lines of French Europarl."""

from benchmarks import peers
from benchmarks.measure import Bench, report


def run(bench: Bench) -> None:
    """Needs Moses's scripts/tokenizer and scripts/recaser among the peers."""
    bench.prepare(
        "text", 'gzip -dc "$DATA/europarl-fr-en/train.fr.gz" | sed -n 1,100000p > text.raw'
    )
    for ours, peer in peers.text_filters("fr"):
        name = ours.split(" -")[0].split(" <")[0]
        report(name, bench.time(ours), peer.name, bench.time_peer(peer))
