"""Hierarchical decoding against Moses2's chart decoder, each with a binarised model."""

from benchmarks import corpora
from benchmarks.jobs.decode import N_BEST, mean_score
from benchmarks.measure import Bench, report
from benchmarks.models import TRAINING

LINES = {1000: 300, 100: 1000}  # by pop limit: Moses's default, and a hurried setting
INI = """[input-factors]
0
[mapping]
0 T 0
1 T 1
[non-terminals]
X
[search-algorithm]
3
[inputtype]
3
[max-chart-span]
20
1000
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=Rules num-features=4 path=chart/filtered.gz table-limit=20 \
input-factor=0 output-factor=0
PhraseDictionaryMemory name=Glue num-features=1 path=chart/glue-grammar \
input-factor=0 output-factor=0
KENLM name=LM0 factor=0 path=chart/lm.bin order=5
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -0.329684
PhrasePenalty0= 0.0184274
Rules= 0.082395 0.0563737 0.137315 0.0657149
Glue= 0.150201
LM0= 0.159889"""  # mt-tune's weights for the first 300 dev lines


def run(bench: Bench) -> None:
    prepare(bench)
    flags = "-i chart/input -output-hypo-score -threads 1"
    ours, peer = f"mt-decode -f chart/ours/moses.ini {flags}", f"moses2 -f chart/2.ini {flags}"
    for limit, lines in LINES.items():
        bench.run(f"head -n {lines} multi30k.test.de > chart/input")
        one = bench.time_ours(f"{ours} -cube-pruning-pop-limit {limit} > ours.out")
        theirs = bench.time(f"{peer} -cube-pruning-pop-limit {limit} > peer.out")
        report(f"chart, {lines} lines, pop limit {limit}", one, "Moses2", theirs)
        scores = mean_score(bench, "ours.out"), mean_score(bench, "peer.out")
        print("  mean model score {:.4f}; Moses2 {:.4f}".format(*scores))
    report(f"chart, {lines} lines, 100-best", bench.time_ours(f"{ours} {N_BEST} > ours.out"))


def prepare(bench: Bench) -> None:
    """Multi30k de-en with Moses's links and limits on rules. Both get the test set's rules."""
    bench.require("moses2", "CreateProbingPT")
    corpora.multi30k(bench)
    bench.prepare(
        "chart-rules",
        f"""mt-phrases {TRAINING["multi30k"]} -o chart --hierarchical --smoothing none --top 100
        mt-lm train -o 5 < multi30k.train.en | mt-lm compile - chart/lm.bin""",
    )
    bench.prepare(
        "chart-probing",
        """mt-filter-table chart/rule-table.gz multi30k.test.de -o chart/filtered.gz
        rm -rf chart/probing
        CreateProbingPT --scfg --num-scores 4 --log-prob --input-pt chart/filtered.gz \
          --output-dir chart/probing >&2""",
    )
    bench.prepare(
        "chart-models",
        f"""echo '{INI}' > chart/moses.ini
        mt-compile chart/moses.ini chart/ours
        sed '/name=Rules/ s/PhraseDictionaryMemory/ProbingPT/; s/filtered.gz/probing/' \
          chart/moses.ini > chart/2.ini""",
    )
