"""A catalogue's Plural-Forms: what its rule says, and the rule that CLDR has for a language."""

import gettext
import re
from functools import lru_cache
from typing import Any, NamedTuple

from mtpipe.documents.plurals import CATEGORIES, categories, plural_rule

MAX_FORMS = 12
RULE = re.compile(r"nplurals\s*=\s*(\d{1,9})\s*;\s*plural\s*=\s*([^;]+)")
_COUNTS = (*range(1, 200), 0)  # enough to tell forms apart
_MILLION = 1_000_000  # French has a category for it, which catalogues seldom have


class Form(NamedTuple):
    numbers: list[int]  # some of those that it serves
    category: str  # CLDR's name for it, or else its index


@lru_cache(256)
def forms_of(plural_forms: str, language: str) -> list[Form] | None:
    """None if the rule is not valid."""
    if not (rule := RULE.search(plural_forms)):
        return None
    try:
        chosen = {n: own for n in (*_COUNTS, _MILLION) for own in [_compiled(rule[2])(n)]}
    except (ValueError, ZeroDivisionError):
        return None
    if not 0 <= min(chosen.values()) <= max(chosen.values()) < int(rule[1]) <= MAX_FORMS:
        return None
    served = [[n for n, own in chosen.items() if own == form] for form in range(int(rule[1]))]
    category, forms = plural_rule(language), list[Form]()
    for index, numbers in enumerate(served):
        name = category(numbers[0]) if numbers else ""
        is_new = name and all(form.category != name for form in forms)
        forms.append(Form(numbers, name if is_new else str(index)))
    return forms


_compiled = lru_cache(1)(gettext.c2py)


def rule_for(language: str) -> str:
    """CLDR's rule as Plural-Forms, with a form for each category of everyday whole numbers."""
    conditions = dict(plural_rule(language).abstract)
    used = [name for name, own in categories(language).items() if set(own) & set(_COUNTS)]
    *tested, _ = sorted(used, key=CATEGORIES.index)
    tests = "".join(f"{_in_c(conditions[name])} ? {n} : " for n, name in enumerate(tested))
    plural = "n != 1" if tests == "n == 1 ? 0 : " else f"{tests}{len(tested)}"
    return f"nplurals={len(used)}; plural={f'({plural})' if tested else plural};"


def _in_c(node: Any, negated: bool = False) -> str | bool:
    """One of Babel's conditions for a whole number n. It may be true or false for all of them."""
    operator, operands = node
    if operator == "not":
        return _in_c(operands[0], not negated)
    if operator in ("and", "or"):
        return _joined([_in_c(own, negated) for own in operands], (operator == "and") != negated)
    if operator == "is":
        operands = "in", operands[0], ("range_list", [(operands[1], operands[1])])
    _, (variable, divided), (_, ranges) = operands
    bounds = [(low[1][0], high[1][0]) for low, high in ranges]
    variable, modulus = (divided[0][0], divided[1][1][0]) if divided else (variable, 0)
    if variable not in ("n", "i"):  # it describes the fraction or the exponent, and so is 0
        return any(low == 0 for low, _ in bounds) != negated
    n = f"n % {modulus}" if modulus else "n"
    if negated:
        tests = [f"{n} != {a}" if a == b else f"({n} < {a} || {n} > {b})" for a, b in bounds]
    else:
        tests = [f"{n} == {a}" if a == b else f"{n} >= {a} && {n} <= {b}" for a, b in bounds]
    return _joined([*tests], negated)


def _joined(tests: list[str | bool], all_needed: bool) -> str | bool:
    if (not all_needed) in tests:
        return not all_needed
    if len(open_tests := [test for test in tests if isinstance(test, str)]) < 2:
        return open_tests[0] if open_tests else all_needed
    return " && ".join(open_tests) if all_needed else f"({' || '.join(open_tests)})"
