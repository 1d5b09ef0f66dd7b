"""An item that was seen before, and the test of whether another is the same again."""

from dataclasses import dataclass

from newsieve.classifier.knowledge.known_pictures import same_picture
from newsieve.classifier.knowledge.repeats import Wording, is_statement
from newsieve.features.text import prepare
from newsieve.schemas import Item


@dataclass(frozen=True, slots=True)
class Specimen:
    wording: Wording
    core: list[str]
    pdq: str | None

    @classmethod
    def of(cls, item: Item, pdq: str | None) -> "Specimen":
        wording = Wording.of(item.text, prepare(item.text, item.body))
        return cls(wording, wording.core(), pdq)

    def is_unchanged_in(self, wording: Wording, pdq: str | None) -> bool:
        """For an item with the same id, which can come back edited or from another file."""
        if self.pdq and pdq and not same_picture(self.pdq, pdq):
            return False
        return wording.words == self.wording.words or wording.repeats(self.wording, self.core)

    def is_repeated_in(self, wording: Wording, pdq: str | None) -> bool:
        """For any other item: it has this text and, if there is one, this picture."""
        if not (pdq and same_picture(self.pdq, pdq) if self.pdq else is_statement(self.core)):
            return False
        # Newsletters and live pages put new articles under one headline.
        if wording.body and self.wording.body and wording.body != self.wording.body:
            return False
        return wording.repeats(self.wording, self.core)
