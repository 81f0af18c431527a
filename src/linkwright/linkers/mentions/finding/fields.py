"""Where one field of a form, or one line of a list, ends and the next begins."""

import re

_LABEL = re.compile(r"[^\W\d][\w '’/()-]{0,30}:(?!\S)")
_SHORT_LINE = 40  # characters; a wrapped paragraph has longer ones


def parts_fields(text: str, start: int, end: int) -> bool:
    """Tell whether the white space between two offsets parts two fields, and not two words.

    >>> parts_fields("Neck: short\\nStature: normal", 11, 12), parts_fields("hearing\\nloss", 7, 8)
    (True, False)
    """
    space, labelled = text[start:end], _LABEL.match(text, end)
    if "\t" in space and "\n" not in space:
        return True
    reach = max(0, start - 2 * _SHORT_LINE)
    line = text[max(reach, text.rfind("\n", reach, start) + 1) : start].lstrip(" \t-*•")
    if "\n" not in space:
        return bool(labelled and ":" in line)
    capitalised = text[end].isupper()
    if _LABEL.match(line):
        return bool(labelled) or capitalised
    return capitalised and (bool(labelled) or len(line) < _SHORT_LINE // 2)
