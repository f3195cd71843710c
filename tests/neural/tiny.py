"""Tiny models of each pretrained family, with random weights and their families' own files."""

import io
import json
from pathlib import Path

import sentencepiece
import torch
import transformers

DEMO = Path(__file__).parents[2] / "corpora/demo"
BART = {
    **dict.fromkeys(["d_model", "encoder_ffn_dim", "decoder_ffn_dim"], 16),
    **dict.fromkeys(["encoder_layers", "decoder_layers"], 2),
    **dict.fromkeys(["encoder_attention_heads", "decoder_attention_heads"], 2),
    "init_std": 0.5,  # so that the source matters
    "scale_embedding": True,
}


def _subwords(path, *languages, **options):
    lines = [line for own in languages for line in (DEMO / f"dev.{own}").read_text().splitlines()]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=model, vocab_size=150, minloglevel=2, **options
    )
    path.write_bytes(model.getvalue())
    read = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return {read.id_to_piece(n): read.get_score(n) for n in range(len(read))}


def _numbered(folder, pieces):
    numbers = {piece: n for n, piece in enumerate(dict.fromkeys(pieces))}
    (folder / "vocab.json").write_text(json.dumps(numbers))
    return numbers


def _save(folder, tokenizer, config):
    torch.manual_seed(1)
    network = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if config.model_type == "marian":  # whose search starts from a zero embedding
        network.final_logits_bias.normal_()[0, config.pad_token_id] = -1e4
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def marian(folder, targets=()):
    sides = [_subwords(folder / f"{s}.spm", own) for s, own in (("source", "en"), ("target", "de"))]
    numbers = _numbered(folder, ["</s>", "<unk>", *targets, *sides[0], *sides[1], "<pad>"])
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokenizer = transformers.MarianTokenizer(
        *files, source_lang="en", target_lang="gmw" if targets else "de"
    )
    pad = dict.fromkeys(["pad_token_id", "decoder_start_token_id"], numbers["<pad>"])
    config = transformers.MarianConfig(
        vocab_size=len(numbers), eos_token_id=0, forced_eos_token_id=None, **pad, **BART
    )
    _save(folder, tokenizer, config)


def marian_of_many(folder):
    marian(folder, [">>deu<<", ">>nld<<"])


def m2m(folder):
    pieces = _subwords(path := folder / "sentencepiece.bpe.model", "en", "de")
    numbers = _numbered(folder, ["<s>", "<pad>", "</s>", "<unk>", *pieces])
    tokenizer = transformers.M2M100Tokenizer(str(folder / "vocab.json"), str(path))
    size = len(numbers) + len(tokenizer.lang_code_to_id) + tokenizer.num_madeup_words
    _save(folder, tokenizer, transformers.M2M100Config(vocab_size=size, **BART))


def nllb(folder):
    """It has only tokenizer.json, as transformers now saves it."""
    letters = sorted(
        set("".join((DEMO / f"dev.{own}").read_text() for own in ("en", "de"))) - {*" \n"}
    )
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *letters, "▁t", "he", "▁the"]
    tokenizer = transformers.NllbTokenizer(
        vocab={piece: n for n, piece in enumerate(pieces)},
        merges=[("▁", "t"), ("h", "e"), ("▁t", "he")],
    )
    _save(folder, tokenizer, transformers.M2M100Config(vocab_size=len(tokenizer), **BART))


def madlad(folder):
    special = {"unk_id": 0, "bos_id": -1, "pad_id": 1, "eos_id": 2}
    pieces = _subwords(
        folder / "spiece.model", "en", "de", user_defined_symbols=["<2en>", "<2de>"], **special
    )
    tokenizer = transformers.T5Tokenizer(vocab=list(pieces.items()), extra_ids=0)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 2, "num_heads": 2}
    config = transformers.T5Config(
        vocab_size=len(pieces),
        feed_forward_proj="gated-gelu",
        tie_word_embeddings=False,
        decoder_start_token_id=0,
        pad_token_id=1,
        eos_token_id=2,
        **sizes,
    )
    _save(folder, tokenizer, config)
