"""How each peer is called, for the comparisons that more than one job makes."""

from typing import NamedTuple


class Peer(NamedTuple):
    programs: str  # separated by spaces; the first gives the peer its name
    script: str
    setup: str = ""  # what it needs first, which is not timed

    @property
    def name(self) -> str:
        return self.programs.split()[0]


def single(script: str) -> Peer:
    return Peer(script.split()[0], script)


def text_filters(language: str) -> list[tuple[str, Peer]]:
    """Our calls and Moses's scripts, from text.raw on. Each reads what an earlier one wrote."""
    calls = {
        f"mt-tokenize -l {language} --threads 1 < text.raw > text.tok": (
            f"tokenizer.perl -q -l {language} < text.raw > text.peer"
        ),
        f"mt-detokenize -l {language} --threads 1 < text.tok > text.out": (
            f"detokenizer.perl -q -l {language} < text.tok > text.peer"
        ),
        "mt-truecase learn < text.tok > text.case": (
            "train-truecaser.perl --corpus text.tok --model text.peer"
        ),
        "mt-truecase apply --threads 1 text.case < text.tok > text.true": (
            "truecase.perl --model text.case < text.tok > text.peer"
        ),
        "mt-truecase undo --threads 1 < text.true > text.out": (
            "detruecase.perl < text.true > text.peer"
        ),
    }
    return [(ours, single(peer)) for ours, peer in calls.items()]


def splitter(language: str, text: str) -> Peer:
    return single(f"split-sentences.perl -q -l {language} < {text} > splitting.out")


def hunalign(source: str, target: str) -> Peer:
    return single(f"hunalign -realign /dev/null {source} {target} > sentences.peer")


def atools(forward: str, reverse: str) -> Peer:
    return single(f"atools -i {forward} -j {reverse} -c grow-diag-final-and > words.peer")


def fast_align(source: str, target: str) -> Peer:
    """Both directions at once, with a thread each, and then symmetrised."""
    script = f"""export OMP_NUM_THREADS=1
        fast_align -i words.joined -d -o -v > words.forward & forward=$!
        fast_align -i words.joined -d -o -v -r > words.reverse
        wait $forward
        {atools("words.forward", "words.reverse").script}"""
    joining = f"paste {source} {target} | sed 's/\t/ ||| /' > words.joined"
    return Peer("fast_align atools", script, joining)


def mkcls(text: str) -> Peer:
    """50 classes, as train-model.perl makes them."""
    return single(f"mkcls -c50 -n2 -p{text} -Vclasses.mkcls opt >&2")


def moses_tables(corpus: str, source: str, target: str) -> Peer:
    """Steps 4 to 7, from the links in CORPUS.SOURCE-TARGET.links."""
    script = f"""rm -rf phrases-moses; mkdir -p phrases-moses/model
        train-model.perl -root-dir phrases-moses -corpus {corpus} -f {source} -e {target} \
          -alignment-file {corpus}.{source}-{target} -alignment links -first-step 4 -last-step 7 \
          -max-phrase-length 7 -reordering msd-bidirectional-fe -cores 1 >&2"""
    return Peer("train-model.perl", script)


def lmplz(text: str, memory: str) -> Peer:
    return single(f"lmplz -o 5 -S {memory} -T . < {text} > lm.kenlm.arpa")


def build_binary(arpa: str) -> Peer:
    return single(f"build_binary {arpa} lm.kenlm.bin")
