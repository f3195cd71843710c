import pytest

from mtpipe.documents.registry import FORMATS, Holds, format_in, format_of, module_of

READERS = {Holds.PAIRS: "read_units", Holds.KEYED: "read_entries"}


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_defines_what_its_line_promises(name, tmp_path):
    format, module = FORMATS[name], module_of(name)
    assert callable(getattr(module, READERS.get(format.holds, "read_paragraphs")))
    assert hasattr(module, "open_document") == format.translatable
    for suffix in format.suffixes.split():
        (path := tmp_path / f"a{suffix}").write_text(f"<!-- <a> -->\n<{format.root}/>", "utf-16")
        assert format_in(path) == name
        assert format_of(path) == format_of(f"A{suffix.upper()}.gz")
