"""Reads labels as people spell them: which head they are about, and which rows are positive."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from newsieve.features.arrays import Indices, Mask
from newsieve.features.text import fold
from newsieve.schemas.errors import InputError, SettingsError

log = logging.getLogger(__name__)

Target = Literal["satire", "false", "tampered"]
LabelClass = Literal["satire", "false", "tampered", "genuine", "skip"]
TARGETS: tuple[Target, ...] = get_args(Target)

# "yes" says that a row is positive without saying for which head.
Meaning = LabelClass | Literal["yes"]
_SPELLINGS: dict[Meaning, str] = {
    "satire": "satire, satiric, satirical, sarcasm, sarcastic, parody, onion, humor, humour",
    "false": "false, fake, hoax, misinformation, disinformation, misleading, unreliable, rumor, "
    "rumour, mostly false, barely true, pants fire, pants on fire, false connection, refuted",
    "tampered": "tampered, manipulated, doctored, forged, spliced, copy move, edited, tp",
    "genuine": "genuine, news, real, true, mostly true, half true, valid, legit, legitimate, "
    "reliable, credible, factual, serious, regular, supported, authentic, original, pristine, "
    "untampered, au, 0, 0.0, no",
    "yes": "1, 1.0, yes",
    "skip": "skip",
}
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split(", ")}
_LABELS_NAMED = 8


@dataclass(frozen=True)
class LabelSettings:
    head: Target | None = None
    """The head that the labels are about, where they do not say or say several."""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """From a label in the file to a class, or to any spelling that is known."""


@dataclass(frozen=True)
class Task:
    """One head's positive rows against the genuine rows. `positive[i]` is about `rows[i]`."""

    head: Target
    rows: Indices
    positive: Mask


_DEFAULTS = LabelSettings()


def read_meanings(labels: Sequence[str], settings: LabelSettings) -> dict[str, Meaning]:
    """What each distinct label says by itself, whatever the other labels are."""
    mapped = {_plain(label): _target_of(label, word) for label, word in settings.mapping.items()}
    counts = Counter(labels)
    meanings = {label: mapped.get(_plain(label)) or _meaning(label) for label in counts}
    known = {label: meaning for label, meaning in meanings.items() if meaning}
    if unknown := Counter({label: counts[label] for label in counts if label not in known}):
        raise InputError(
            f"cannot tell what these labels mean: {_listed(unknown)}. Say so with --label-map "
            "LABEL=CLASS, where CLASS is satire, false, tampered, genuine or skip."
        )
    return known


def read_classes(
    labels: Sequence[str], settings: LabelSettings = _DEFAULTS, default_head: Target = "satire"
) -> list[LabelClass]:
    """Each row's class. Labels such as 0/1, which name no head, are about `default_head`."""
    known = read_meanings(labels, settings)
    present = set(map(_plain, known))
    for label in settings.mapping:
        if _plain(label) not in present:
            log.warning("--label-map names %r, which no row has.", label)
    named = [head for head in TARGETS if head in known.values()]
    if settings.head and settings.head not in named and len(named) == 1 and not settings.mapping:
        known = _retargeted(known, named[0], settings.head)
    if "yes" in known.values() and len(named) > 1 and not settings.head:
        raise InputError(
            f"the labels are about both {' and '.join(named)}, so 1 or yes could mean either. "
            "Say which with --label-map."
        )
    head = settings.head or (named[0] if named else default_head)
    classes = {label: head if meaning == "yes" else meaning for label, meaning in known.items()}
    if any(classes[label] != meaning for label, meaning in known.items()):
        reading = ", ".join(f"{label[:20]!r} as {classes[label]}" for label in sorted(classes))
        log.info("Reading %s. --head and --label-map change that.", reading)
    return [classes[label] for label in labels]


def find_tasks(
    labels: Sequence[str], settings: LabelSettings = _DEFAULTS, default_head: Target = "satire"
) -> list[Task]:
    """A task for each head that the labels are about, or for the head in the settings alone."""
    if not labels:
        raise InputError("there are no labelled rows.")
    classes = np.array(read_classes(labels, settings, default_head))
    heads = [head for head in TARGETS if head in classes and settings.head in (None, head)]
    if not heads or "genuine" not in classes:
        missing = "genuine" if heads else settings.head or "satire, false or tampered"
        raise InputError(
            f"two classes are needed, and no row is {missing}. The labels are: "
            f"{_listed(Counter(labels))}. Add rows of the other class, or use --label-map."
        )
    rows = {head: np.flatnonzero((classes == head) | (classes == "genuine")) for head in heads}
    return [Task(head, rows[head], classes[rows[head]] == head) for head in heads]


def find_task(
    labels: Sequence[str], settings: LabelSettings = _DEFAULTS, default_head: Target = "satire"
) -> Task:
    """The task, for work that takes one head at a time."""
    first, *others = tasks = find_tasks(labels, settings, default_head)
    if others:
        heads = " and ".join(task.head for task in tasks)
        raise InputError(f"the labels are about both {heads}. Choose one with --head.")
    return first


def _plain(label: str) -> str:
    return " ".join(re.split(r"[\s_]+|(?<=\w)-", fold(label).strip(" '.!")))


def _meaning(label: str) -> Meaning | None:
    words = re.fullmatch(r"(no[nt] ?)?(?:is ?)?(.+?)(?: ?news)?", _plain(label))
    meaning = _MEANINGS.get(words[2]) if words else None
    if words and words[1]:
        # "not satire" is genuine, but "not real" could be any of the three.
        return "genuine" if meaning in TARGETS else None
    return meaning


def _target_of(label: str, word: str) -> Meaning:
    if meaning := _meaning(word):
        return meaning
    raise SettingsError(
        f"--label-map {label}={word}: the class must be satire, false, tampered, genuine or skip."
    )


def _retargeted(known: dict[str, Meaning], named: Target, head: Target) -> dict[str, Meaning]:
    """Turn labels such as fake/real to the head that was asked for."""
    if {_plain(label) for label in known} == {"true", "false"}:
        raise InputError(
            f"with --head {head}, true could mean either {head} or genuine. Say which, as in "
            f"--label-map true={head},false=genuine."
        )
    return {label: head if meaning == named else meaning for label, meaning in known.items()}


def _listed(counts: Counter[str]) -> str:
    shown = [repr(label[:40]) for label, _ in counts.most_common(_LABELS_NAMED)]
    more = len(counts) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")
