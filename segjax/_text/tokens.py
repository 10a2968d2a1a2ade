"""Text to tokens: the words and marks that a tagger labels, with their offsets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from segjax._text.abbreviations import DOUBTFUL, LEADING
from segjax._text.characters import UNSPACED

# Python counts four control characters as whitespace that Unicode does not.
_SPACE = r"\s\x1c-\x1f"
# Scripts without spaces get one token a character, so that a cut can fall between any two.
_LETTER = rf"[a-zA-Z0-9[\p{{L}}\p{{N}}\p{{M}}\p{{Cf}}--[{UNSPACED}]]]"
_LATIN_LETTERS = "a-zA-Z0-9À-ÖØ-öø-ɏ"
_BEYOND_LATIN = re.compile(rf"[^\x00-\x7f{_LATIN_LETTERS}\u2010-\u2027]")


def _token_pattern(letter: str, marks: str) -> str:
    return rf"""(
        [a-zA-Z]++(?=[ ])                                       # the usual case, found quickly
      | (?:[a-zA-Z]\.){{2,32}}+(?![a-zA-Z])                     # U.S.
      | {letter}++(?:(?:['’]|(?<=\d)[.,:](?=\d)){letter}++)*+   # don't, 3.5, 6:30
      | \.++ | -++ | [?!]++ | _++ | =++ | \*++ | \#++ | `++
      | [^{_SPACE}]{marks}
    )"""


_TOKEN = regex.compile(_token_pattern(_LETTER, r"\p{M}*+"), regex.VERBOSE | regex.VERSION1)
# Most text needs no Unicode classes, and Python's own engine finds the same tokens faster.
_LATIN_TOKEN = re.compile(_token_pattern(f"[{_LATIN_LETTERS}]", ""), re.VERBOSE)
_CLITIC = rf"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_PENN_TOKEN = rf"""(
    (?:{LEADING}|{DOUBTFUL})\.(?!\.)(?![a-zA-Z]\.)             # Mr., Corp.
  | {_CLITIC}                                                 # n't, 's
  | (?i:can(?=not\b)|gon(?=na\b)|got(?=ta\b))
  | [A-Z]{{1,4}}&[A-Z]{{1,4}}\b | \d{{1,4}}/\d++ | ''             # AT&T, 3/4
  | [a-zA-Z0-9]{{1,48}}?(?={_CLITIC})                           # did, firm
  | {_TOKEN.pattern.removeprefix("(")}"""


@dataclass(frozen=True)
class Tokens:
    """`words[i]` is `text[starts[i]:ends[i]]`, and only whitespace lies between tokens.

    `spaced` says whether whitespace, or the start of the text, comes just before each.
    """

    words: list[str]
    starts: np.ndarray
    ends: np.ndarray
    spaced: np.ndarray

    def __len__(self) -> int:
        return len(self.words)

    def at(self, offsets: Sequence[int] | np.ndarray) -> np.ndarray:
        """Marks the first token that starts at or after each offset."""
        marks = np.zeros(len(self) + 1, bool)
        marks[self.starts.searchsorted(offsets)] = True
        return marks[:-1]

    def exactly_at(self, offsets: Sequence[int]) -> np.ndarray:
        """Marks the tokens that start at these offsets. `np.isin` is slow on a short text."""
        marks, wanted = np.zeros(len(self), bool), np.asarray(offsets, np.int64)
        first = self.starts.searchsorted(wanted)
        marks[first[first < self.starts.searchsorted(wanted, "right")]] = True
        return marks


def tokenize(text: str, breaks: Sequence[int] | None = None, *, penn: bool = False) -> Tokens:
    """Splits text into tokens, none of which reaches across an offset in `breaks`.

    With `penn`, clitics stand apart and abbreviations keep their stops, as in the Penn Treebank.
    No character is rewritten.
    """
    if penn:
        gaps_and_words = regex.split(_PENN_TOKEN, text, flags=_TOKEN.flags)
    else:
        is_latin = text.isascii() or not _BEYOND_LATIN.search(text)
        gaps_and_words = (_LATIN_TOKEN if is_latin else _TOKEN).split(text)
    sizes = np.fromiter(map(len, gaps_and_words), np.int64, len(gaps_and_words))
    edges, spaced = sizes.cumsum(), sizes[:-1:2].astype(bool)
    spaced[:1] = True
    tokens = Tokens(gaps_and_words[1::2], edges[:-1:2], edges[1::2], spaced)
    if not breaks or not len(tokens):
        return tokens
    offsets = np.asarray(breaks)
    holder = np.searchsorted(tokens.starts, offsets) - 1
    inside = offsets[(holder >= 0) & (offsets < tokens.ends[holder])]
    if not len(inside):
        return tokens
    starts, ends = np.union1d(tokens.starts, inside), np.union1d(tokens.ends, inside)
    words = [text[a:b] for a, b in zip(starts, ends, strict=True)]
    return Tokens(words, starts, ends, np.append(True, starts[1:] > ends[:-1]))
