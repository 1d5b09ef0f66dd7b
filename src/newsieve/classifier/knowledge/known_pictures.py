"""Pictures that fact-checkers have rated, found by their PDQ hash."""

from newsieve.schemas.knowledge import KnownPicture

# Of 256. Hashes of unrelated pictures differ in about 128.
_DIFFERING_BITS = 31


def same_picture(pdq: str, other_pdq: str) -> bool:
    return _is_near(int(pdq, 16), int(other_pdq, 16))


def _is_near(ours: int, theirs: int) -> bool:
    return (ours ^ theirs).bit_count() <= _DIFFERING_BITS


class KnownPictures:
    def __init__(self) -> None:
        self._by_key: dict[str, tuple[int, KnownPicture]] = {}

    def __len__(self) -> int:
        return len(self._by_key)

    def add(self, picture: KnownPicture) -> None:
        self._by_key[picture.key] = int(picture.pdq, 16), picture

    def withdraw(self, key: str) -> None:
        self._by_key.pop(key, None)

    def matching(self, pdq: str) -> list[KnownPicture]:
        bits = int(pdq, 16)
        found = [picture for known, picture in self._by_key.values() if _is_near(known, bits)]
        return sorted(found, key=lambda picture: picture.key)
