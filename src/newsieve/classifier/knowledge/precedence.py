"""What an outlet's standing or a fact-checker's finding does to a verdict."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Literal

from newsieve.classifier.knowledge.repeats import Wording
from newsieve.schemas import Evidence, Label, Verdict
from newsieve.schemas.knowledge import FactCheck, Finding, KnownPicture, Outlet

Kind = Literal["fact_check", "related", "known_picture"]

_QUOTED_CHARACTERS = 240
_OPENINGS: dict[Kind, str] = {
    "fact_check": "repeats a claim",
    "related": "may relate to a claim",
    "known_picture": "shows a picture",
}


def cite(kind: Kind, rated: FactCheck | KnownPicture) -> Evidence:
    summary = f"{_OPENINGS[kind]} rated {rated.rating}"
    if rated.checker:
        summary += f" by {rated.checker}"
    if rated.finding is Finding.CONTRADICTORY:
        summary += " (the check also says the opposite)"
    if quoted := rated.claim if isinstance(rated, FactCheck) else rated.caption:
        long = len(quoted) > _QUOTED_CHARACTERS
        summary += f": {shorten(quoted, _QUOTED_CHARACTERS, placeholder='…') if long else quoted}"
    return Evidence(kind=kind, summary=summary, url=rated.url, rating=rated.rating)


def apply_outlet(verdict: Verdict, outlet: Outlet) -> None:
    if outlet.standing == "satire":
        verdict.label = Label.SATIRE
        summary = f"{outlet.host} is a satire outlet"
    else:
        verdict.label = Label.UNFLAGGED if verdict.label.is_flag else verdict.label
        summary = f"{outlet.host} is a trusted outlet"
    verdict.evidence.insert(0, Evidence(kind="outlet", summary=summary))


def apply_checks(verdict: Verdict, checks: Sequence[FactCheck]) -> None:
    """For checks of the very claim that the item makes."""
    cited_before = [cite("related", check) for check in checks]
    verdict.evidence = [it for it in verdict.evidence if it not in cited_before]
    _apply(verdict, "fact_check", checks)
    # A true claim says nothing for a doctored picture beside it.
    doctored = any(evidence.kind == "picture" for evidence in verdict.evidence)
    if {check.finding for check in checks} == {Finding.TRUE} and not doctored:
        verdict.label = Label.UNFLAGGED


def apply_pictures(verdict: Verdict, pictures: Sequence[KnownPicture], wording: Wording) -> None:
    """A report that calls a picture fake shows it too, and is not to be accused for that."""
    if wording.debunking_words():
        verdict.evidence += [cite("known_picture", picture) for picture in pictures]
    else:
        _apply(verdict, "known_picture", pictures)


def _apply(verdict: Verdict, kind: Kind, matches: Sequence[FactCheck | KnownPicture]) -> None:
    findings = {match.finding for match in matches}
    accusing = [match for match in matches if match.finding is Finding.FALSE and match.url]
    if accusing and Finding.TRUE not in findings:
        verdict.label = Label.DEBUNKED
    elif verdict.label is not Label.DEBUNKED:
        if Finding.FALSE in findings:
            verdict.label = Label.SUSPECT
        elif Finding.SATIRE in findings:
            verdict.label = Label.SATIRE
    shown = [*accusing, *(match for match in matches if match not in accusing)]
    verdict.evidence[:0] = [cite(kind, match) for match in shown[:5]]
