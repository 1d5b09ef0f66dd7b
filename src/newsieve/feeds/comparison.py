"""What changed label between two files of verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from newsieve.feeds.events import Deletion
from newsieve.feeds.json_values import string
from newsieve.feeds.reader import Reader
from newsieve.schemas import Label
from newsieve.schemas.errors import InputError

_LABELS = {label.value: label for label in Label}


class Judged(NamedTuple):
    id: str
    label: Label
    text: str


@dataclass(frozen=True)
class Comparison:
    unchanged: Counter[Label]
    changes: dict[tuple[Label, Label], list[Judged]]
    """By old and new label, the largest group first."""
    only_old: Counter[Label]
    only_new: Counter[Label]

    @property
    def changed(self) -> int:
        return sum(len(group) for group in self.changes.values())

    @property
    def shared(self) -> int:
        return self.unchanged.total() + self.changed

    def counts(self) -> list[tuple[Label | None, Label | None, int]]:
        """Old label, new label and how many; changes first. None is for "not in that file"."""
        return [
            *((was, now, len(group)) for (was, now), group in self.changes.items()),
            *((label, label, count) for label, count in self.unchanged.most_common()),
            *((label, None, count) for label, count in self.only_old.most_common()),
            *((None, label, count) for label, count in self.only_new.most_common()),
        ]

    def examples(self, was: Label | None, now: Label | None, count: int) -> list[Judged]:
        """Spread over the file, whose start may be all of one outlet or one day."""
        group = self.changes.get((was, now), []) if was and now else []
        return group[:: max(1, len(group) // max(1, count))][:count]

    def flagged(self) -> tuple[int, int]:
        """How many of the shared items were flagged, and how many are now."""
        still = sum(count for label, count in self.unchanged.items() if label.is_flag)
        before, after = (
            still + sum(len(group) for pair, group in self.changes.items() if pair[side].is_flag)
            for side in (0, 1)
        )
        return before, after


def compare(old_file: str | Path, new_file: str | Path, reader: Reader) -> Comparison:
    """Verdicts are matched by id, in any order. The last one for an id stands."""
    old, _ = _standing(_verdicts(old_file, reader), {})
    new, changed = _standing(_verdicts(new_file, reader), old)
    groups = defaultdict(list)
    for verdict in changed.values():
        groups[old[verdict.id], verdict.label].append(verdict)
    comparison = Comparison(
        unchanged=Counter(label for key, label in new.items() if old.get(key) == label),
        changes=dict(sorted(groups.items(), key=lambda group: -len(group[1]))),
        only_old=Counter(label for key, label in old.items() if key not in new),
        only_new=Counter(label for key, label in new.items() if key not in old),
    )
    if not comparison.shared:
        raise InputError(f"{old_file} and {new_file} have no id in common. Judge the same items.")
    return comparison


def _standing(
    verdicts: Iterator[Judged | Deletion], earlier: dict[str, Label]
) -> tuple[dict[str, Label], dict[str, Judged]]:
    """Each id's last label, and the whole verdict where that differs from the earlier one."""
    labels: dict[str, Label] = {}
    changed: dict[str, Judged] = {}
    for verdict in verdicts:
        changed.pop(verdict.id, None)
        if isinstance(verdict, Deletion):
            labels.pop(verdict.id, None)
            continue
        labels[verdict.id] = verdict.label
        if earlier.get(verdict.id) not in (None, verdict.label):
            changed[verdict.id] = verdict
    return labels, changed


def _verdicts(path: str | Path, reader: Reader) -> Iterator[Judged | Deletion]:
    found = misses = 0
    for row in reader.rows([path]):
        item_id = string(row.fields, "id")
        label = _LABELS.get(string(row.fields, "label").strip().lower())
        if item_id and label:
            found += 1
            yield Judged(item_id, label, string(row.fields, "text"))
        elif row.fields.get("deleted") is True:
            yield Deletion(item_id)
        else:
            misses += 1
            reader.reject(row.place, f"a verdict has an id and a label ({', '.join(_LABELS)})")
            if misses == 3 and not found:
                raise InputError(
                    f"{path} is not a file of verdicts. `newsieve classify` writes one."
                )
    if not found:
        raise InputError(f"{path} holds no verdicts")
