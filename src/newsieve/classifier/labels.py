"""The label that the models give each item, with the reason when it is `uncertain`."""

from newsieve.classifier.findings import Batch, Findings
from newsieve.classifier.margins import Margins
from newsieve.features.language import UNKNOWN
from newsieve.models.manifest import Manifest
from newsieve.schemas import Evidence, Label

# In log-odds under a threshold.
NEAR_MISS = 0.2


def choose_labels(
    manifest: Manifest, batch: Batch, findings: Findings, margins: Margins
) -> list[Label]:
    satire = margins.satire > 0
    suspect = (
        (margins.false > 0)
        | (findings.tampered > manifest.tampered_threshold)
        | findings.resembles_false_claim
    )
    columns = (satire, suspect, margins.satire > -NEAR_MISS, margins.false > -NEAR_MISS)
    labels = []
    for row, (is_satire, is_suspect, near_satire, near_false) in enumerate(
        zip(*(column.tolist() for column in columns), strict=True)
    ):
        obstacle = _obstacle(manifest, batch.languages[row], len(batch.texts[row].words))
        if obstacle:
            findings.skipped[row]["text"] = obstacle
        if is_satire:
            labels.append(Label.SATIRE)
        elif is_suspect:
            labels.append(Label.SUSPECT)
        elif near_satire or near_false:
            head = "satire" if near_satire else "false"
            summary = f"the {head} score is just under its threshold"
            findings.evidence[row].append(Evidence(kind="threshold", summary=summary))
            labels.append(Label.UNCERTAIN)
        else:
            labels.append(Label.UNCERTAIN if obstacle else Label.UNFLAGGED)
    return labels


def _obstacle(manifest: Manifest, code: str | None, words: int) -> str | None:
    """Why the text cannot be judged, if it cannot."""
    if code is None:
        return "no words to judge"
    language = manifest.languages.get(code)
    if language is None:
        named = "not recognised" if code == UNKNOWN else code
        return f"unsupported language ({named}); this bundle has {', '.join(manifest.languages)}"
    if words < language.min_words:
        return f"too little text: {words} of the {language.min_words} words needed"
    return None
