"""The kinds of model that a system can translate with."""
