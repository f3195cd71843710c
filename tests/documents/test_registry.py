import pytest

from mtpipe.documents.registry import FORMATS, Holds, format_of, module_of

READERS = {Holds.PAIRS: "read_units", Holds.KEYED: "read_entries"}


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_defines_what_its_line_promises(name):
    format, module = FORMATS[name], module_of(name)
    assert callable(getattr(module, READERS.get(format.holds, "read_paragraphs")))
    assert hasattr(module, "open_document") == format.translatable
    for suffix in format.suffixes.split():
        assert format_of(f"a{suffix}") == format_of(f"A{suffix.upper()}.gz") == name
