"""The pieces of a long text that the encoder reads, since it was trained on short ones."""

from newsieve.features.style import SENTENCE_END
from newsieve.features.text import Text

MOST_PASSAGES = 6
FEWEST_WORDS = 6
# About what fits in the encoder's tokens. A longer post is read as a body too.
HEADLINE_WORDS = 64


def lead(text: Text) -> str:
    return text.headline or text.body


def has_body(text: Text) -> bool:
    body_words = len(text.words) - len(text.headline_words)
    return body_words >= FEWEST_WORDS or len(text.headline_words) > HEADLINE_WORDS


def passages(text: Text) -> list[str]:
    """Sentences from the start to the end of the body, evenly spaced."""
    long_post = len(text.headline_words) > HEADLINE_WORDS
    body = f"{text.headline}. {text.body}" if long_post else text.body
    sentences = [part for part in SENTENCE_END.split(body) if part.count(" ") >= FEWEST_WORDS - 1]
    if len(sentences) <= MOST_PASSAGES:
        return sentences or [body]
    step = (len(sentences) - 1) / (MOST_PASSAGES - 1)
    return [sentences[round(index * step)] for index in range(MOST_PASSAGES)]
