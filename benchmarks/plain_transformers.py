"""What a user of transformers or CTranslate2 would write. The first argument names it."""

import random
import sys
import time

MODEL, PREFIX = "google-t5/t5-small", "translate English to German: "
BEAM, BATCH = 4, 16


def _loaded():
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(1)
    return AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)


def generate() -> None:
    """In batches of like length."""
    tokenizer, model = _loaded()
    lines = sys.stdin.read().splitlines()
    order, found = sorted(lines, key=len), {}
    for batch in (order[start : start + BATCH] for start in range(0, len(order), BATCH)):
        inputs = tokenizer([PREFIX + line for line in batch], padding=True, return_tensors="pt")
        outputs = model.generate(**inputs, num_beams=BEAM, max_length=300, early_stopping=True)
        found |= zip(batch, tokenizer.batch_decode(outputs, skip_special_tokens=True))
    print(*map(found.get, lines), sep="\n")


def ctranslate2(folder: str) -> None:
    from ctranslate2 import Translator
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_file=f"{folder}/spiece.model")
    lines = sys.stdin.read().splitlines()
    sources = [[*pieces.encode(PREFIX + line, out_type=str), "</s>"] for line in lines]
    model = Translator(folder, intra_threads=1)
    for result in model.translate_batch(sources, beam_size=BEAM, max_batch_size=2 * BATCH):
        print(pieces.decode(result.hypotheses[0]))


def train(source: str, target: str, updates: str) -> None:
    """Random batches and AdamW on all the weights. Prints the target pieces for each CPU second."""
    import torch

    tokenizer, model = _loaded()
    with open(source) as sources, open(target) as targets:
        pairs = [(PREFIX + one.strip(), other.strip()) for one, other in zip(sources, targets)]
    optimiser, draw = torch.optim.AdamW(model.train().parameters(), 3e-4), random.Random(1)
    pieces, started = 0, time.process_time()
    for _ in range(int(updates)):
        one, other = map(list, zip(*draw.sample(pairs, BATCH)))
        batch = tokenizer(one, text_target=other, padding=True, return_tensors="pt")
        batch.labels[batch.labels == tokenizer.pad_token_id] = -100
        model(**batch).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        pieces += int((batch.labels != -100).sum())
    print(round(pieces / (time.process_time() - started)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
