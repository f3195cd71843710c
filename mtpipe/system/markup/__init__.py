"""Tags, placeholders and whatever else goes through a translation untranslated."""
