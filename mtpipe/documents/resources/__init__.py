"""What the formats of programs' resource files share.

A format's module finds where each text lies in the file. A translation is spliced in at that
place, so all else keeps its bytes.
"""
