"""Whether one text says the same as another, word for word but for a repost's trimmings."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from newsieve.classifier.knowledge import phrases
from newsieve.features.text import Text, fold, prepare, split_words

Key = TypeVar("Key", bound=Hashable)

_MINOR = phrases.FILLER | phrases.GLUE
_HASHTAG = re.compile(r"(?<![\w/])#(\w+)")
_OPENING = re.compile(rf"\s*(?:{phrases.ALARMS}) (?=\w)|[^!:.,|\]]*?(?:[!:.,|\]]+| - )")
# What follows a colon or a comma may be a quotation, so it is never taken for an exclamation.
_CLOSING = re.compile(r"(?:[!.|\[]| - )[^!.|\[]*\W*$")
_UNIT = re.compile(r"[$£€¥₺%]")
_LONGEST_WORDS = 1_000
_EXCLAMATIONS = 6
_EXCLAMATION_CHARACTERS = 200
_TRIMMING_WORDS = 16
_GLUE_DROPPED = 2


@dataclass(slots=True)
class Wording:
    """A headline or post (the body, if there is none), as repeats are looked for in it."""

    raw: str
    normalised: str
    words: list[str]
    body: str = ""

    @classmethod
    def of(cls, raw: str, text: Text | None = None) -> "Wording":
        text = text or prepare(raw)
        if text.headline:
            return cls(raw, text.headline, text.headline_words, text.body)
        return cls(raw, text.body, text.words)

    def core(self) -> list[str]:
        """The words, less any exclamations and hashtags that punctuation sets apart from them."""
        start, end = self._core_span(self._tags())
        return self.words[start:end]

    def bare(self) -> list[str]:
        """The core without any hashtag at its ends, which may have been part of the sentence."""
        start, end = self._bare_span()
        return self.words[start:end]

    def readings(self) -> Iterator[list[str]]:
        """Each run of words that may be the claim: a hashtag at either end may belong to it."""
        if len(self.words) > _LONGEST_WORDS:
            return
        start, end = self._bare_span()
        for first in range(max(start - _TRIMMING_WORDS, 0), start + 1):
            for last in range(end, min(len(self.words), end + _TRIMMING_WORDS) + 1):
                yield self.words[first:last]

    def debunking_words(self) -> set[str]:
        return set(phrases.DEBUNKING.findall(f"{self.normalised} {self.body}"))

    def disputes(self, claim: "Wording") -> bool:
        """Whether this calls something untrue, in words that are not the claim's own."""
        return not self.debunking_words() <= claim.debunking_words()

    def is_negated(self) -> bool:
        return bool(phrases.NEGATION.search(phrases.EMPHASIS.sub("", self.normalised)))

    def repeats(self, claim: "Wording", claim_words: Sequence[str]) -> bool:
        """Whether this asserts `claim_words`, and neither asks about them nor disputes them."""
        return (
            any(_say_the_same(reading, claim_words) for reading in self.readings())
            and _UNIT.findall(self.normalised) == _UNIT.findall(claim.normalised)
            and self._is_unsure() <= claim._is_unsure()
            and not self.disputes(claim)
        )

    def _is_unsure(self) -> bool:
        opening = next((word for word in self.core() if word not in phrases.FILLER), "")
        asks = "?" in self.normalised or opening in phrases.AUXILIARIES
        return asks or bool(phrases.DOUBTING_EMOJI.search(self.raw))

    def _tags(self) -> set[str]:
        if "#" not in self.raw:
            return set()
        tags = split_words(fold(" ".join(_HASHTAG.findall(self.raw))))
        return {tag for tag in tags if not phrases.DOUBTING_TAG.search(tag)}

    def _bare_span(self) -> tuple[int, int]:
        tags = self._tags()
        start, end = self._core_span(tags)
        while start < end and self.words[start] in tags:
            start += 1
        while end > start and self.words[end - 1] in tags:
            end -= 1
        return start, end

    def _core_span(self, tags: set[str]) -> tuple[int, int]:
        start, end, rest = 0, len(self.words), self.normalised
        for _ in range(_EXCLAMATIONS):
            opening = _OPENING.match(rest, 0, _EXCLAMATION_CHARACTERS)
            if not opening or not _is_exclamation(opening[0], tags):
                break
            start, rest = start + len(split_words(opening[0])), rest[opening.end() :]
        for _ in range(_EXCLAMATIONS):
            closing = _CLOSING.search(rest, max(len(rest) - _EXCLAMATION_CHARACTERS, 0))
            if not closing or not _is_exclamation(closing[0], tags):
                break
            end, rest = end - len(split_words(closing[0])), rest[: closing.start()]
        return (start, end) if start < end else (0, len(self.words))


class RepeatIndex(Generic[Key]):
    """Finds the stored texts that a wording may repeat. `Wording.repeats` has the last word."""

    def __init__(self) -> None:
        self._by_gist: dict[int, list[Key]] = {}

    def add(self, words: Sequence[str], key: Key) -> None:
        self._by_gist.setdefault(hash(_gist(words)), []).append(key)

    def remove(self, words: Sequence[str], key: Key) -> None:
        gist = hash(_gist(words))
        self._by_gist[gist].remove(key)
        if not self._by_gist[gist]:
            del self._by_gist[gist]

    def candidates(self, wording: Wording) -> Iterator[Key]:
        for gist in {hash(_gist(reading)) for reading in wording.readings()}:
            yield from self._by_gist.get(gist, ())


def is_statement(words: Sequence[str]) -> bool:
    """One word, such as "Unbelievable", claims nothing that could be repeated."""
    return len(_gist(words)) >= 2


def _gist(words: Sequence[str]) -> tuple[str, ...]:
    return tuple([word for word in words if word not in _MINOR])


def _is_exclamation(clause: str, tags: set[str]) -> bool:
    return set(split_words(phrases.EMPHASIS.sub(" ", clause))) - phrases.EXCLAIMING <= tags


def _say_the_same(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    if _gist(ours) != _gist(theirs):
        return False
    without_filler = ([w for w in words if w not in phrases.FILLER] for words in (ours, theirs))
    shorter, longer = sorted(without_filler, key=len)
    remaining = iter(longer)
    return len(longer) - len(shorter) <= _GLUE_DROPPED and all(w in remaining for w in shorter)
