import pytest

from mtpipe.documents.plurals import categories, source_forms


@pytest.mark.parametrize(
    "language, expected",
    [
        ("en", "one other"),
        ("zh-TW", "other"),
        ("rus", "one few many other"),
        ("fr", "one many other"),
        ("ar", "zero one two few many other"),
        ("qqq", "one other"),
    ],
)
def test_categories(language, expected):
    assert list(categories(language)) == expected.split()
    assert all(categories(language).values())


@pytest.mark.parametrize(
    "languages, given, general, expected",
    [
        ("en ru", "one other", "one other", "one other other other"),
        ("en ru", "one other", "other", "other other other other"),  # "One file", and 21
        ("en pl", "one other", "other", "one other other other"),
        ("en fr", "one other", "other", "other other other"),  # and 0
        ("en ja", "one other", "one other", "other"),
        ("ja de", "other", "other", "other other"),
        ("ru pl", "one few many other", "one few many other", "one few many other"),
        ("ru de", "one few many", "one few many", "one many"),
    ],
)
def test_the_form_to_translate_for_each_category(languages, given, general, expected):
    sets = frozenset(given.split()), frozenset(general.split())
    assert list(source_forms(tuple(languages.split()), *sets, False).values()) == expected.split()
