"""Short spellings of DISRPT files, for tests."""

from itertools import pairwise


def rows(*lines):
    """Expands "ID FORM [MISC]" to ten columns. Comments and blank lines pass through."""
    return "".join(f"{_row(line)}\n" for line in lines)


def disrpt(name, *sentences):
    """A document of space-separated tokens, in which "|" opens a token that starts an EDU."""
    lines = [f"# newdoc id = {name}"]
    for sentence in sentences:
        for number, token in enumerate(sentence.split(), 1):
            lines.append(f"{number} {token.lstrip('|')} Seg={'B-seg' if token[0] == '|' else 'O'}")
        lines.append("")
    return rows(*lines)


def pieces(text, starts):
    return [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]


def _row(line):
    if not line or line.startswith("#"):
        return line
    number, form, *misc = line.split(" ")
    return "\t".join([number, form, *"_______", *(misc or "_")])
