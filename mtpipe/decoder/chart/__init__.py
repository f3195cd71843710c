"""The search for hierarchical models: a chart of spans, filled by cube pruning (Chiang 2007)."""
