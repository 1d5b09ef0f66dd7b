"""Invented fact checks, decisions and known pictures."""

from datetime import UTC, datetime

from newsieve.schemas import Item
from newsieve.schemas.knowledge import Decision, FactCheck, KnownPicture

CLAIM = "Mayor Odell has sold 40 public parks to a Norwegian salmon company."
LINK = "https://checks.example/parks"
CHECKED = {"finding": "false", "rating": "False", "url": LINK}


def check(claim=CLAIM, **changes):
    return FactCheck(claim=claim, **CHECKED | changes)


def known_picture(data_uri, **changes):
    from newsieve.features.fingerprint import pdq_of

    return KnownPicture(pdq=pdq_of(data_uri), **CHECKED | changes)


def decision(ruling, item=None, revision=1, minute=0, **changes):
    return Decision(
        item=item or Item(id="a1", text=CLAIM),
        ruling=ruling,
        revision=revision,
        reviewer="desk-1",
        decided_at=datetime(2026, 3, 1, 9, minute, tzinfo=UTC),
        **changes,
    )


def kinds(verdict):
    return [evidence.kind for evidence in verdict.evidence]
