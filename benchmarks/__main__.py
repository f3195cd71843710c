"""The runner: `python -m benchmarks --data DIR [--peers DIR]... [JOB]...`.

A job is a module in `benchmarks/jobs` with a function `run(bench)`.
"""

import importlib
import pkgutil
from multiprocessing import get_context
from pathlib import Path

import click

from benchmarks.measure import Bench, MissingPeer

JOBS = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "jobs")])]
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("jobs", nargs=-1, type=click.Choice(JOBS))
@click.option("--data", type=FOLDER, required=True, help="The folder of corpora.")
@click.option("--peers", type=FOLDER, multiple=True, help="A folder of other tools' programs.")
@click.option("--release", type=FOLDER, help="The bin folder of a checkout of release 0.1.0.")
@click.option("--work", type=FOLDER, default="work/benchmarks", show_default=True)
@click.option("--repeats", default=1, show_default=True, help="Report the best of this many runs.")
@click.option("--only", default="", help="After a whole suite: repeat the rows matching this.")
def main(
    jobs: list[str],
    data: Path,
    peers: list[Path],
    release: Path | None,
    work: Path,
    repeats: int,
    only: str,
) -> None:
    """Time mtpipe beside its peers, on an otherwise idle machine."""
    work.mkdir(parents=True, exist_ok=True)
    for job in jobs or JOBS:
        # In a process of its own: commands inherit the peak memory of whatever starts them.
        process = get_context("fork").Process(
            target=_run, args=(job, Bench(data, work, peers, repeats, only, release))
        )
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(process.exitcode)


def _run(job: str, bench: Bench) -> None:
    try:
        importlib.import_module(f"benchmarks.jobs.{job}").run(bench)
    except MissingPeer as missing:
        print(f"{job}: stopped for want of {missing}; see --peers and --release")


main()
