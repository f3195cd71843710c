"""A phrase and reordering table that is hardly larger than its corpus.

Nearly all pairs are seen once, and the word-aligned corpus implies them. So only the best pairs of
frequent source phrases are stored. Those of a rare phrase are extracted when it is looked up, from
the few sentences that hold it (Callison-Burch, Bannard and Schroeder 2005; Germann 2014). Both
kinds are extracted, counted and scored by the kernels of `mtpipe.phrases`.
"""
