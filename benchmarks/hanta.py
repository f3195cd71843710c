"""HanTa for lower-cased text: `python hanta.py MODEL` writes lemma|tag for each word."""

import sys

from HanTa.HanoverTagger import HanoverTagger

tagger = HanoverTagger(f"morphmodel_{sys.argv[1]}.pgz")
for line in sys.stdin:
    tagged = tagger.tag_sent(line.split(), casesensitive=False)
    print(*(f"{lemma}|{tag}" for _, lemma, tag in tagged))
