"""Key phrases in any language, from a document's word counts and a table of subwords."""

import functools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from segjax._text.characters import UNSPACED
from segjax._titles.lexicon import saved_subwords
from segjax._titles.words import LETTER, RUNNERS_UP, ScoredTitle, WordSequence

_UNSPACED_LETTER = rf"[[{UNSPACED}]&&[\p{{L}}\p{{M}}]--\p{{Katakana}}]"
# An elided article, as in French, and a Korean particle are words of their own.
_WORD = regex.compile(
    r"((?i:[cdjlmnst]|qu|un|(?:a|da|de|ne|su)ll)['’](?=\p{L})"
    r"|\w{2,12}?(?=(?:[은는을를의와]|에[서게]?[는도]?|으로|입니다|이다|이?라[고는])\b)"
    rf"|{LETTER}++(?:[-'’._/·\u200c\u200d]{LETTER}++)*+|[\p{{Katakana}}ー]++"
    rf"|{_UNSPACED_LETTER}{{1,200}})",
    regex.VERSION1,
)
_UNSPACED = regex.compile(_UNSPACED_LETTER, regex.VERSION1)
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]")  # Each counts as three letters.
_NO_SUBJECT = regex.compile(r"\d.*|\p{Hiragana}+")  # Hiragana mostly spells grammar.
_LONGEST_SUBWORD, _UNKNOWN_COST, _STEM_LETTERS = 16, 20.0, 6
_MAX_WORDS, _MAX_LETTERS = 6, 44
_HASH = 1_000_003


class Subwords:
    """Lower-case subwords, the most frequent first. "▁" starts a word, and row 0 is the unknown.

    The table's columns are standard scores for being a function word, being a noun that titles
    use, standing inside a heading, as "of" does, and ending one.
    """

    def __init__(self, subwords: Sequence[str], table: np.ndarray) -> None:
        self._rows = dict(zip(subwords, range(len(subwords)), strict=True))
        # Negative log-probabilities: by Zipf's law, the rank gives the frequency.
        self._costs = [_UNKNOWN_COST, *(np.log(np.arange(1, len(subwords)) + 20) + 2).tolist()]
        self.names, self.table = subwords, table
        self._viterbi = functools.lru_cache(2**15)(self._likeliest_split)
        self.scores = functools.lru_cache(2**15)(self._scores)

    @classmethod
    def load(cls, tokenizer: str, table: np.ndarray) -> "Subwords":
        return cls(saved_subwords(tokenizer), table)

    def split(self, text: str) -> list[str]:
        """Splits as `split_words` does, with subwords for words in a script without spaces."""
        before, *parts = _WORD.split(text)
        split = [before]
        for word, gap, after in zip(parts[::2], parts[1::2], [*parts[2::2], ""], strict=False):
            if _UNSPACED.match(word):
                *inner, word = self._viterbi(word)
                split += [part for subword in inner for part in (subword, "")]
                gap = ";" if gap == " " and _UNSPACED.match(after) else gap
            split += [word, gap]
        return split

    def encode(self, form: str) -> tuple[list[int], np.ndarray]:
        """Gives the rows of a word's subwords, and the share of its letters that each has."""
        form = unicodedata.normalize("NFC", form[:_MAX_LETTERS])
        found = self._viterbi(form if _UNSPACED.match(form) else f"▁{form}")
        sizes = np.array([len(subword.lstrip("▁")) for subword in found])
        return [self._rows.get(subword, 0) for subword in found], sizes / sizes.sum()

    def _scores(self, form: str) -> list[float]:
        """Gives a word's score in each column, its rarity and its length."""
        rows, shares = self.encode(form)
        rarity = min(sum(self._costs[row] for row in rows), 15)
        letters = len(form) + 2 * len(_SYLLABLE.findall(form))
        return [*shares @ self.table[rows, :-1], self.table[rows[-1], -1], rarity, letters]

    def _likeliest_split(self, word: str) -> list[str]:
        best: list[tuple[float, list[str]]] = [(0, [])]
        for end in range(1, len(word) + 1):
            cost, start = min(
                (best[start][0] + self._costs[row], start)
                for start in range(max(end - _LONGEST_SUBWORD, 0), end)
                if (row := self._rows.get(word[start:end], 0)) or start == end - 1
            )
            best.append((cost, [*best[start][1], word[start:end]]))
        return best[-1][1]


class _Tags(NamedTuple):
    """Soft part-of-speech tags of a document's words, and what each word adds to a phrase.

    `chance_pair` marks a word that stands before the next only once. `cut_before` and `cut_after`
    are the costs of starting and of ending a phrase at a word.
    """

    content: np.ndarray
    excluded: np.ndarray
    noun: np.ndarray
    ending: np.ndarray
    letters: np.ndarray
    weight: np.ndarray
    penalty: np.ndarray
    chance_pair: np.ndarray
    cut_before: np.ndarray
    cut_after: np.ndarray


def key_phrases(
    subwords: Subwords, texts: Sequence[str], speakers: Sequence[str]
) -> list[list[ScoredTitle]]:
    """Ranks each chapter's noun phrases. The weights were set by reading titles on dev splits."""
    words = WordSequence(texts, speakers, subwords.split)
    stem = np.unique([f[:_STEM_LETTERS] for f in words.forms], return_inverse=True)[1][words.form]
    tags, opens_clause = _tag(subwords, words, stem), np.roll(words.ends_clause, 1)
    # Small talk and fragments score less than this. A very short chapter cannot repeat its subject.
    least = np.minimum(0.4 * np.log1p(np.diff(words.edges)) - 1.8, 0.4)[words.chapter]
    found: list[tuple[float, int, int]] = []
    first = np.flatnonzero(tags.content & ~tags.excluded)
    spelling = stems = words.chapter[first]
    for size in range(1, _MAX_WORDS + 1):
        last, inside = first + size - 1, first[:, None] + np.arange(size)
        spelling, stems = spelling * _HASH + words.form[last], stems * _HASH + stem[last]
        _, heads, group, repeats = np.unique(spelling, True, True, True)
        named, length = tags.content[inside].sum(axis=1), tags.letters[inside].sum(axis=1)
        addressed = opens_clause[first] & words.ends_clause[last] & words.capital[last]
        cut = (tags.cut_before[first] + tags.cut_after[last]) / 2 + 2 * addressed
        uses = repeats[group] * _counts(stems)
        scores = (
            np.log(tags.weight[inside].sum(axis=1) / (named + 1.5))
            + (0.25 * np.log(uses) if size > 1 else 0.03 * np.log(uses) - 0.4 * (uses == 1))
            + 0.5 * np.minimum(tags.noun[last], 0.9)
            + 0.4 * np.minimum(tags.noun[first], 0.9)
            + 0.6 * np.minimum(tags.ending[last], 0.7)
            + 0.5 * np.log(np.minimum(length / 18, 1))
            + 0.2 * (np.bincount(group, opens_clause[first] & ~addressed) > 0)[group]
            - (np.bincount(group, cut) / repeats)[group]
            - tags.penalty[inside].sum(axis=1)
            - 0.3 * tags.chance_pair[inside[:, :-1]].sum(axis=1)
            - 0.2 * np.maximum(named - 2, 0)
        )
        fits = tags.content[last] & (length > 3) & (length <= _MAX_LETTERS)
        fits &= ~(stem[inside[:, :-1]] == stem[last, None]).any(axis=1)
        kept = heads[(fits & (scores > least[first]))[heads]]
        found += zip((-scores[kept]).tolist(), first[kept], last[kept], strict=True)
        grows = ~words.ends_clause[last] & ~np.roll(tags.excluded, -1)[last]
        first, spelling, stems = first[grows], spelling[grows], stems[grows]
    ranked: list[list[ScoredTitle]] = [[] for _ in texts]
    for cost, start, end in sorted(found):
        if len(listed := ranked[words.chapter[start]]) < RUNNERS_UP:
            listed.append(ScoredTitle(-cost, words.phrase(start, end)))
    return ranked


def _tag(subwords: Subwords, words: WordSequence, stem: np.ndarray) -> _Tags:
    """Corrects the table's scores by how this document uses each word."""
    columns = np.reshape([*map(subwords.scores, words.forms)], (-1, 6))[words.form]
    function, noun, link, ending, rarity, letters = columns.T
    name = words.capital & ~words.opens_sentence & (rarity > 11.5) & (letters > 1) & (function < 1)
    # Function words are common and short, and headings seldom hold them or end in them.
    function = np.maximum(function, -0.4) - 0.25 * np.clip(link, -3, 1)
    function += 0.35 * np.maximum(10.5 - rarity, 0) - 0.1 * np.maximum(rarity - 12, 0)
    function += 0.25 * np.clip(4 - letters, -2, 3) - 0.4 * np.minimum(ending, 0)
    # Two subwords are one word if either seldom comes without the other.
    touches, uses = np.array([not gap for gap in words.gaps], bool), _counts(words.form)
    pairs = _counts(words.form * len(words) + np.roll(words.form, -1))
    bound = touches & (pairs - 1 > 0.6 * np.minimum(uses, np.roll(uses, -1)))
    bound &= np.minimum(rarity, np.roll(rarity, -1)) > 9
    content = (function < 0.75) | name | ((bound | np.roll(bound, 1)) & (function < 1.5))
    content &= ~words.where(_NO_SUBJECT.fullmatch)
    # Nouns follow words such as "of" and "the", and verbs those that no heading holds, as "we".
    before = np.roll(~content * ~words.ends_clause * np.clip(link + 0.7, -2, 1), 1)
    usual = np.bincount(words.form, before)[words.form] / (uses + 1)
    noun = 0.7 * noun + 0.3 * np.minimum(link, 1.5) + 0.4 * name + 0.7 * usual
    # Where many words have capitals, as in German, one in lower case is no noun.
    lower = (
        np.bincount(words.form, np.where(words.capital, -1.0 * ~words.opens_sentence, 1))[
            words.form
        ]
        > 0
    )
    lower &= (words.shares(words.capital & ~words.opens_sentence) > 0.15)[words.chapter]
    lower &= words.where(str.islower)
    noun, ending = np.where(lower, np.minimum(noun, -0.3), noun), ending - 2 * lower

    here = _counts(stem * len(words.texts) + words.chapter)
    weight = content * np.log1p(here) ** 1.5 * (here / _counts(stem)) ** 0.3
    weight *= np.exp(0.5 * np.clip(noun - function / 3, -2, 1.7) + 0.1 * (rarity - 12))
    penalty = 0.7 * np.maximum(0.3 - noun, 0) + 0.5 * np.clip(function - 0.1, 0, 0.6) * ~name
    # A phrase is cut short if a noun is next to it, and is often inflected after a preposition.
    joins = content * np.clip(noun + 0.5, 0, 1)
    splits = touches * content * np.roll(content, -1) + 2.0 * bound
    return _Tags(
        content,
        words.looping | words.speaker_names | (~content & (link < 0.4)),
        noun,
        ending,
        letters,
        weight,
        np.where(content, penalty, 0.15 + 0.4 * np.maximum(1 - link, 0)),
        content & np.roll(content, -1) & (pairs == 1),
        np.roll(~words.ends_clause * (joins + splits + 0.4 * (link > 0.4) * ~content), 1),
        ~words.ends_clause * (np.roll(joins, -1) + splits),
    )


def _counts(values: np.ndarray) -> np.ndarray:
    """Gives each value's number of occurrences."""
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[group]
