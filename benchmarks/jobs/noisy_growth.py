"""The time and memory of `mt-clean --noisy` on Europarl, at two sizes."""

from benchmarks.measure import Bench, report, use_one_core


def run(bench: Bench) -> None:
    use_one_core()
    for size in (50_000, 500_000):
        sides = (
            f'<(gzip -dc "$DATA/europarl-fr-en/train.{language}.gz" | sed -n 1,{size}p)'
            for language in ("fr", "en")
        )
        report(
            f"{size} pairs", bench.time_ours(f"mt-clean --noisy {' '.join(sides)} kept.{{fr,en}}")
        )
