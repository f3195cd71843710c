from tests.support import ROOT, run

DEMO = ROOT / "corpora/demo"


def make(folder, *more):
    settings = "SRC=de", "TGT=en", f"TRAIN={DEMO}/train", "WORK=work", "TUNE=no", "THREADS=1"
    run("mt-make", *settings, *more, "system", cwd=folder)


def lines(name):
    return (DEMO / name).read_text("utf-8").splitlines()
