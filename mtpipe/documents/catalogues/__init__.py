"""gettext: the syntax of its catalogues, its plural rules and its format strings."""
