"""Turkish has two letters i, which folding merges. These functions tell them apart again."""

_BACK_VOWELS = "aouâû"
_VOWELS = _BACK_VOWELS + "eöüî"


def harmonise(folded: str) -> str:
    """Write ı where vowel harmony asks for it: the stemmer strips no suffix that breaks harmony."""
    vowel = next((letter for letter in folded if letter in _VOWELS), "e")
    letters = []
    for letter in folded:
        if letter in _VOWELS:
            vowel = letter
        letters.append("ı" if letter == "i" and vowel in _BACK_VOWELS else letter)
    return "".join(letters)


def respell(folded_words: list[str], original: str) -> list[str]:
    """The words as the original text spells them, in lower case."""
    lowered = original.replace("İ", "i").replace("I", "ı").lower()
    folded = lowered.replace("ı", "i")
    starts = [folded.find(word) for word in folded_words]
    return [
        word if start < 0 else lowered[start : start + len(word)]
        for word, start in zip(folded_words, starts, strict=True)
    ]
