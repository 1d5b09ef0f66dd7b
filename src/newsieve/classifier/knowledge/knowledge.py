"""The stage that holds everything known, and lets it outrank the models."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from threading import Lock

from newsieve.classifier.findings import Batch, Findings
from newsieve.classifier.knowledge import precedence
from newsieve.classifier.knowledge.decisions import Decisions
from newsieve.classifier.knowledge.fact_checks import FactChecks, Neighbour
from newsieve.classifier.knowledge.known_pictures import KnownPictures
from newsieve.classifier.knowledge.outlets import Outlets
from newsieve.classifier.knowledge.repeats import Wording
from newsieve.models.bundle import Bundle
from newsieve.schemas import Verdict
from newsieve.schemas.knowledge import Entry, FactCheck, Finding, KnownPicture, Outlet

# A long import lets go of the lock this often, so that verdicts keep flowing.
_ENTRIES_AT_ONCE = 500


class Knowledge:
    """Fact checks, known pictures, outlets and decisions. Any thread may change or consult it."""

    def __init__(self, bundle: Bundle, outlet_list: bool = True) -> None:
        self._bundle = bundle
        self._outlets = Outlets(outlet_list)
        self._pictures = KnownPictures()
        self._decisions = Decisions()
        self._checks: FactChecks | None = None
        self._lock = Lock()

    def add_files(self, paths: Iterable[str | Path]) -> None:
        """Read the files that `newsieve knowledge add` takes. A bad row raises an InputError."""
        from newsieve.classifier.knowledge.files import read_knowledge
        from newsieve.feeds.reader import Reader

        self.add(read_knowledge(Reader(), paths))

    def add(self, entries: Iterable[Entry]) -> None:
        """Each replaces any entry with the same key."""
        remaining = iter(entries)
        while some := list(islice(remaining, _ENTRIES_AT_ONCE)):
            with self._lock:
                self._add(some)

    def withdraw(self, keys: Iterable[str]) -> None:
        for key in keys:
            kind, _, name = key.partition(":")
            with self._lock:
                if kind == "outlet":
                    self._outlets.withdraw(name)
                elif kind == "decision":
                    self._decisions.withdraw(name)
                elif kind == "picture":
                    self._pictures.withdraw(key)
                elif self._checks:
                    self._checks.withdraw(key)

    def revision(self, item_id: str) -> int:
        """How many decisions reviewers have made on this item."""
        with self._lock:
            return self._decisions.revision(item_id)

    def examine(self, batch: Batch, findings: Findings) -> None:
        """Attach related fact checks, and mark the items that are close to a false claim."""
        if not self._checks:
            return
        wordings = _wordings(batch)
        with self._lock:
            neighbours = self._checks.neighbours(wordings)
        closeness = findings.column("knowledge.closeness")
        for row, related in enumerate(neighbours):
            if related:
                closeness[row] = related[0].score
                findings.evidence[row] += [precedence.cite("related", it.check) for it in related]
                findings.resembles_false_claim[row] = _spreads(wordings[row], related[0])

    def overrule(self, batch: Batch, findings: Findings, verdicts: Sequence[Verdict]) -> None:
        """Apply the outlet lists, then fact checks, then decisions: each outranks the last."""
        with self._lock:
            for item, verdict in zip(batch.items, verdicts, strict=True):
                if outlet := self._outlets.of(item):
                    precedence.apply_outlet(verdict, outlet)
            if self._checks or self._pictures or self._decisions:
                rows = zip(verdicts, _wordings(batch), findings.fingerprints, strict=True)
                for row in rows:
                    self._overrule_repeat(*row)

    def _overrule_repeat(
        self, verdict: Verdict, wording: Wording, fingerprint: bytes | None
    ) -> None:
        if self._checks and (checks := self._checks.repeated_in(wording)):
            precedence.apply_checks(verdict, checks)
        pdq = fingerprint.hex() if fingerprint else None
        if pdq and (pictures := self._pictures.matching(pdq)):
            precedence.apply_pictures(verdict, pictures, wording)
        if self._decisions:
            self._decisions.overrule(verdict, wording, pdq)

    def _add(self, entries: list[Entry]) -> None:
        checks = []
        for entry in entries:
            if isinstance(entry, FactCheck):
                checks.append(entry)
            elif isinstance(entry, KnownPicture):
                self._pictures.add(entry)
            elif isinstance(entry, Outlet):
                self._outlets.add(entry)
            else:
                self._decisions.add(entry)
        if checks:
            if self._checks is None:
                # The part depends on no other, so compact's serves any bundle without its own.
                bundle = self._bundle if "meaning" in self._bundle.parts else Bundle.open("compact")
                self._checks = FactChecks(bundle.parts["meaning"])
            self._checks.add(checks)


def _wordings(batch: Batch) -> list[Wording]:
    return [Wording.of(it.text, text) for it, text in zip(batch.items, batch.texts, strict=True)]


def _spreads(wording: Wording, nearest: Neighbour) -> bool:
    """Whether the text is close to a false claim, and takes its side."""
    if not nearest.is_close or nearest.check.finding is not Finding.FALSE:
        return False
    claim = Wording.of(nearest.check.claim)
    return wording.is_negated() == claim.is_negated() and not wording.disputes(claim)
