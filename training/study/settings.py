"""How the lexicon study is run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StudySettings:
    language: str | None = None
    """Without it, the commonest language of the rows."""
    folds: int = 10
    terms: int = 1000
    """How many of the commonest n-grams each feature set keeps."""
    max_rows: int = 10_000
    """More rows are sampled down to this: SMOTE and the neighbours take time as its square."""
    source_features: bool = False
    """Whether to run everything a second time with the source, category and site."""
    seed: int = 0
