"""A trained system: prepare, translate, restore."""
