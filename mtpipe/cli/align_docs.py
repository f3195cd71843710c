import click

from mtpipe.cli.command import command, encoding_option
from mtpipe.progress import log

FOLDER = click.Path(exists=True, file_okay=False)


@command(example="mt-align-docs site/de site/en > pairs.tsv")
@click.argument("src_dir", type=FOLDER)
@click.argument("tgt_dir", type=FOLDER)
@encoding_option
def main(src_dir: str, tgt_dir: str, encoding: str) -> None:
    """Pair the documents of two folders that translate each other, by content alone.

    Reads plain text, Word, OpenDocument, Markdown, HTML and subtitles, in subfolders too. Writes
    `source-path TAB target-path TAB score`. Documents without a partner are left out.
    """
    from mtpipe.files import join_lines, write_chunks
    from mtpipe.sentalign.pairing import pair_documents
    from mtpipe.sentalign.reading import read_folder

    sources, targets = read_folder(src_dir, encoding), read_folder(tgt_dir, encoding)
    matches = pair_documents(list(sources.values()), list(targets.values()))
    paths = list(sources), list(targets)
    lines = (f"{paths[0][s]}\t{paths[1][t]}\t{score:.3f}" for s, t, score in matches)
    write_chunks([join_lines(lines)])
    if not matches:
        log.warning("no documents seem to translate each other; are these the right folders?")
    left = len(sources) - len(matches), len(targets) - len(matches)
    log.info("%d pairs; %d source and %d target documents have no partner", len(matches), *left)
