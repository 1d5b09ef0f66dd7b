"""What a fact-checker's rating comes to. On their own, words that are not listed accuse nobody."""

import re

from newsieve.schemas.knowledge import Finding

_RATINGS = {
    Finding.FALSE: """false, mostly false, totally false, completely false, pants on fire,
        pants fire, barely true, fake, fake news, fake quote, hoax, scam, fabricated, incorrect,
        inaccurate, wrong, untrue, not true, fiction, debunked, misattributed, miscaptioned,
        altered, altered photo, altered image, altered video, manipulated, manipulated media,
        doctored, ai generated, three pinocchios, four pinocchios, 3 pinocchios, 4 pinocchios,
        bottomless pinocchio, yanlış, yanliş, yanlis, yalan, falso, faux, falsch""",
    Finding.TRUE: """true, mostly true, correct, mostly correct, accurate, mostly accurate, real,
        legit, verified, correct attribution, geppetto checkmark, doğru, dogru, verdadero,
        verdadeiro, vrai, richtig""",
    Finding.SATIRE: "satire, labeled satire, labelled satire, originated as satire, parody, parodi",
    Finding.MIXED: """mixture, mixed, half true, half false, partly true, partly false,
        partially true, partially false, misleading, missing context, needs context, out of context,
        exaggerated, unproven, unverified, unsupported, unfounded, no evidence, outdated, legend,
        disputed, research in progress, one pinocchio, two pinocchios, karma""",
}
_FINDINGS = {
    words.strip(): finding for finding, listed in _RATINGS.items() for words in listed.split(",")
}
_OPPOSITES = {Finding.FALSE, Finding.TRUE}
# "False. The figure is from 2014." and "False - see below" both open with the rating.
_END_OF_RATING = re.compile(r"[.:!]| [-–—] ")


def find(rating: str, second_opinion: Finding | None = None) -> Finding:
    """The rating's words decide, unless a number or label beside them says the opposite."""
    said = read_words(rating)
    if {said, second_opinion} == _OPPOSITES:
        return Finding.CONTRADICTORY
    return said or second_opinion or Finding.MIXED


def read_words(rating: str) -> Finding | None:
    opening = _END_OF_RATING.split(rating.lower(), maxsplit=1)[0]
    return _FINDINGS.get(" ".join(re.findall(r"[^\W_]+", opening)))


def read_number(value: float, worst: float, best: float) -> Finding | None:
    """Only the ends of a scale are clear. Publishers put -1 or 0 where they have no number."""
    if worst == best or value < 0:
        return None
    return {worst: Finding.FALSE, best: Finding.TRUE}.get(value)
