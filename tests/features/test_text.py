import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.features import passages, turkish
from newsieve.features.roots import root_finder
from newsieve.features.text import normalise, prepare

HEADLINE = "Mayor says bridge won't reopen until spring"


@pytest.mark.parametrize(
    "dressed",
    [
        HEADLINE.upper(),
        HEADLINE.title(),
        f'"{HEADLINE}"',
        f"«{HEADLINE}.»",
        "Mayor says ‘bridge’ won’t reopen until spring",
        f"LONDON (Reuters) - {HEADLINE}",
        f"WASHINGTON, Jan 4 (Reuters) - {HEADLINE}",
        f"NEW YORK (AP) — {HEADLINE}",
        f"PARIS (AFP) – {HEADLINE}",
        f"(CNN) {HEADLINE}",
        f"UPDATE 2-{HEADLINE}",
        f"BREAKING: {HEADLINE}",
        f"RT @someone: {HEADLINE} https://example.com/a?b=1 🌉👍🏽",
        f"@someone.example.social {HEADLINE} example.com/story",
        "Mayor  says\u200b #bridge won't\nreopen until spring",
    ],
)
def test_the_marks_of_an_outlet_or_platform_are_gone(dressed):
    assert normalise(dressed) == "mayor says bridge won't reopen until spring"


@pytest.mark.parametrize(
    "text", ["police update: two held", "the plan (again) fails", "a 24/7 shop", "ap exams return"]
)
def test_ordinary_words_are_not_taken_for_a_prefix_or_a_link(text):
    assert normalise(text) == text


def test_turkish_case_makes_no_difference_however_it_was_changed():
    text = "İstanbul'da ışıklar yine söndü"
    assert normalise(text) == normalise(text.upper()) == normalise(text.lower())
    assert normalise(text) == normalise("İSTANBUL'DA IŞIKLAR YİNE SÖNDÜ")


@pytest.mark.parametrize(
    "forms", [("kitap", "kitapları"), ("kız", "kızlar"), ("Ankara", "Ankara'da"), ("ev", "evlerde")]
)
def test_turkish_forms_share_a_root_though_folding_lost_their_dots(forms):
    assert len({root_finder("tr")(normalise(form)) for form in forms}) == 1


def test_turkish_evidence_is_spelt_as_it_was_written():
    assert turkish.respell(["işik", "izmir"], "IŞIK İzmir'de") == ["ışık", "izmir"]


def test_a_headline_repeated_in_the_body_counts_once():
    assert prepare("Dog wins", "DOG WINS. It was close").words == "dog wins it was close".split()


def test_passages_reach_the_end_of_a_long_body():
    body = " ".join(f"This is sentence number {number} of many." for number in range(100))
    chosen = passages.passages(prepare("A headline", body))
    assert len(chosen) == passages.MOST_PASSAGES
    assert "number 0 " in chosen[0]
    assert "number 99 " in chosen[-1]


@given(st.text(alphabet=st.characters(max_codepoint=0x17F)))
def test_letter_case_never_matters(text):
    assert normalise(text.upper()) == normalise(text.lower()) == normalise(text)


@given(st.text(alphabet=st.characters()), st.text())
def test_any_text_becomes_printable_words(text, body):
    prepared = prepare(text, body)
    assert (prepared.headline + prepared.body).isprintable()
    assert prepared.words[: len(prepared.headline_words)] == prepared.headline_words
