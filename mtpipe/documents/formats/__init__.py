"""A module for each format of file. ../registry.py lists them, and says what each defines."""
