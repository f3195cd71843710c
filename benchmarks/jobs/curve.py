"""Speed against model score for both decoders over their beam settings, as curve.svg."""

from benchmarks import models
from benchmarks.jobs.decode import CUBE, mean_score, moses2_call, our_call
from benchmarks.measure import Bench

EFFORTS = (0.1, 0.25, 0.5, 1, 2, 4)
POP_LIMITS = (25, 100, 400, 1000)


def run(bench: Bench) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes, model = figure.subplots(), models.multi30k(bench)
    bench.run(f"cat multi30k.{{test,dev}}.de > {model}/held-out")
    words = len((bench.work / model / "held-out").read_bytes().split())
    ours, peer = our_call(model, "held-out"), moses2_call(bench, model, "held-out")
    bench.run(f"{ours} -effort 0.1 > curve.out")
    for label, call, settings in (
        ("mt-decode -effort", f"{ours} -threads 1 -effort", EFFORTS),
        ("Moses2 -cbp", f"{peer} {CUBE}", POP_LIMITS),
    ):
        points = []
        for setting in settings:
            speed = words / bench.time(f"{call} {setting} > curve.out").cpu
            points.append((speed, mean_score(bench, "curve.out")))
            print(f"{model}, {label} {setting}: {speed:.0f} words/s, {points[-1][1]:.4f}")
            axes.annotate(str(setting), points[-1], (4, 4), textcoords="offset points")
        axes.semilogx(*zip(*points), "o-", label=label)
    axes.set(title=model, xlabel="words per CPU second", ylabel="mean model score")
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.margins(0.12)
    axes.legend(loc="lower left")
    figure.savefig(bench.work / "curve.svg", metadata={"Date": None, "Creator": None})
