"""Both aligners with LaBSE, beside a plain float32 loop that only encodes the same sentences."""

import sys
from pathlib import Path

from benchmarks.jobs.encoder_words import LABSE
from benchmarks.measure import Bench, report, use_one_core

PAIRS, BATCH = 300, 16


def run(bench: Bench) -> None:
    use_one_core()
    bench.run(
        f"""for l in en cs; do
          gzip -dc "$DATA"/wordalign-en-cs/dev.$l.gz | sed -n 1,{PAIRS}p > encoder.$l
        done
        echo 'a ||| b' | mt-align-words --encoder {LABSE} - > encoder.out"""  # converts the model
    )
    root = Path(__file__).parents[2]
    plain = bench.time(f"PYTHONPATH={root} {sys.executable} -m {__name__} encoder.en encoder.cs")
    for command in ("mt-align-words", "mt-align-sentences"):
        ours = bench.time_ours(f"{command} --encoder {LABSE} encoder.{{en,cs}} > encoder.out")
        report(f"{command} --encoder, {PAIRS} pairs", ours, "float32 encoding", plain)


def _encode_plainly(paths: list[str]) -> None:
    import time

    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer, model = AutoTokenizer.from_pretrained(LABSE), AutoModel.from_pretrained(LABSE)
    print(f"float32 encoding starts after {time.process_time():.1f} CPU s", flush=True)
    lines = [line for path in paths for line in Path(path).read_text("utf-8").splitlines()]
    lines.sort(key=lambda line: len(tokenizer.tokenize(line)))
    with torch.inference_mode():
        for at in range(0, len(lines), BATCH):
            model(**tokenizer(lines[at : at + BATCH], padding=True, return_tensors="pt"))


if __name__ == "__main__":
    _encode_plainly(sys.argv[1:])
