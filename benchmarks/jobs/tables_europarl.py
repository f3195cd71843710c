"""As the job `tables`, for the system of all of Europarl that the job `scale` leaves."""

from benchmarks.jobs.tables import compare
from benchmarks.measure import Bench


def run(bench: Bench) -> None:
    compare(bench, "scale", "fr", "en", {"compact": ""})
