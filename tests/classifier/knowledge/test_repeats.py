import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.classifier.knowledge.repeats import RepeatIndex, Wording
from newsieve.features.text import prepare
from support.known_things import CLAIM

BARE = CLAIM.rstrip(".")


def repeats(text, claim=CLAIM, body=None):
    """Through the index too, which must offer every claim that the full test accepts."""
    stored, wording = Wording.of(claim), Wording.of(text, prepare(text, body))
    index = RepeatIndex()
    index.add(stored.words, "claim")
    return "claim" in index.candidates(wording) and wording.repeats(stored, stored.words)


@pytest.mark.parametrize(
    "text",
    [
        CLAIM,
        CLAIM.upper(),
        f"“{CLAIM}”",
        f"RT @someone: {CLAIM} https://short.example/a?b=1",
        f"{BARE} #parks #WakeUp",
        f"#breaking #local {CLAIM}",
        "Mayor #Odell has sold 40 public parks to a Norwegian salmon #company #outrage",
        f"WOW!!! {CLAIM}",
        f"OMG {CLAIM} 😱",
        f"🚨 URGENT 🚨 {CLAIM}",
        f"You won't believe this! {CLAIM} Share before they delete it!",
        f"Wake up, people - {CLAIM}",
        "Mayor Odell has really just sold 40 public parks to a Norwegian salmon company",
        "Mayor Odell sold 40 public parks to Norwegian salmon company",
    ],
)
def test_a_repost_with_trimmings_repeats_the_claim(text):
    assert repeats(text)


@pytest.mark.parametrize(
    "text",
    [
        CLAIM.replace("has", "has not"),
        CLAIM.replace("has", "never"),
        CLAIM.replace("has", "may have"),
        CLAIM.replace("40", "4"),
        CLAIM.replace("40", "40%"),
        CLAIM.replace("Odell", "Okafor"),
        CLAIM.replace("Odell", "#Okafor"),
        CLAIM.replace(" to ", " for "),
        "A Norwegian salmon company has sold 40 public parks to Mayor Odell.",
        f"{BARE}?",
        "Has Mayor Odell sold 40 public parks to a Norwegian salmon company",
        f"No, {CLAIM}",
        f"FALSE: {CLAIM}",
        f"Fact check: {CLAIM}",
        f"Poppycock! {CLAIM}",
        f"Don't believe this! {CLAIM}",
        f"❌ {CLAIM}",
        f"{CLAIM} Yeah, right.",
        f"{BARE} #FakeNews",
        f"{BARE} #nottrue",
        f"{BARE} #lies",
        f"{BARE}, says a viral post",
        f"It is a myth that {CLAIM}",
    ],
)
def test_a_denial_a_question_or_another_detail_is_no_repeat(text):
    assert not repeats(text)


def test_an_article_that_debunks_its_own_headline_is_no_repeat():
    assert repeats(CLAIM, body="The deal was signed on Monday.")
    assert not repeats(CLAIM, body="That is what posts say. There is no evidence for it.")


def test_a_claim_may_itself_hold_a_denial_or_an_exclamation():
    claim = "Warning! The moon landing was a hoax and did not happen."
    assert repeats(f"Wow! {claim}", claim)
    assert not repeats(claim.replace("did not", "did"), claim)


def test_a_quotation_is_not_taken_for_an_exclamation():
    text = 'The mayor told the crowd: "Wake up, people!"'
    assert Wording.of(text).core()[-3:] == ["wake", "up", "people"]
    assert not repeats(text, 'The mayor told the crowd: "Share this now!"')


@given(st.lists(st.sampled_from(["wow", "odell", "#tag", "!", ":", " - ", ".", "?", "not", "é"])))
def test_any_text_repeats_its_own_core(pieces):
    wording = Wording.of(" ".join(pieces))
    assert wording.repeats(wording, wording.core())


@given(st.integers(1, len(CLAIM.split()) - 1), st.sampled_from(["not", "never", "no", "hardly"]))
def test_a_negation_anywhere_is_no_repeat(place, negation):
    words = CLAIM.split()
    assert not repeats(" ".join([*words[:place], negation, *words[place:]]))
