import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.classifier import Classifier
from newsieve.schemas import Item, Label
from newsieve.schemas.errors import InputError

SATIRE = "Area man heroically waits full ten seconds before checking phone again"
NEWS = "Central bank holds interest rates as inflation eases"
TURKISH = (
    "Belediye meclisi dün yaptığı toplantıda gelecek yılın bütçesini oy çokluğuyla kabul etti ve "
    "iki yeni kütüphanenin yapımına mart ayında başlanacağını açıkladı"
)
HEADLINES = [SATIRE, NEWS, TURKISH, "Dog unsure what he did, sorry anyway", "Floods close 3 roads"]
SATIRICAL_BODY = (
    "Local man reportedly spent entire afternoon pretending to understand his own spreadsheet. "
    "Area dad proudly announces he has no idea where anything in the house goes. "
    "Nation's cats demand to be let out and then immediately back in again. "
    "Report finds man still has no plans to ever wash that one mug."
)
SOBER_BODY = (
    "The central bank kept its main rate at four per cent on Thursday. "
    "Officials said inflation had slowed for a third month in a row. "
    "Exports fell two per cent in November, according to government figures. "
    "The next meeting of the committee is due to be held in March."
)


@pytest.fixture(scope="module")
def classifier():
    return Classifier.load()


def content(verdict):
    return verdict.model_dump(exclude={"decided_at"})


def test_satire_and_news_are_told_apart_with_the_words_that_weighed_most(classifier):
    satire, news = classifier.classify([SATIRE, NEWS])
    assert (satire.label, news.label) == (Label.SATIRE, Label.UNFLAGGED)
    assert satire.evidence[0].summary.startswith("typical of satire: ")
    assert "area" in satire.evidence[0].summary
    assert news.evidence[0].summary.startswith("typical of news: ")


def test_a_verdict_does_not_depend_on_its_batch(classifier):
    items = [*HEADLINES, Item(text=NEWS, body=SOBER_BODY), "东京发生地震", "!"]
    together = classifier.classify(items * 100)
    assert [content(verdict) for verdict in together[-len(items) :]] == [
        content(classifier.classify([item])[0]) for item in items
    ]


def test_threads_get_the_same_verdicts(classifier):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(classifier.classify, [HEADLINES * 10] * 8))
    assert all(list(map(content, answer)) == list(map(content, answers[0])) for answer in answers)


@pytest.mark.parametrize(
    "dress", [str.upper, str.title, "“{}”".format, "LONDON (Reuters) - {}".format]
)
def test_case_quotes_and_a_wire_prefix_move_no_score(classifier, dress):
    plain, dressed = classifier.classify(HEADLINES), classifier.classify(map(dress, HEADLINES))
    assert [verdict.scores for verdict in dressed] == [verdict.scores for verdict in plain]


def test_the_models_never_see_where_an_item_is_from(classifier):
    item = Item(id="fake-1", text=NEWS, source="satire.example", url="https://satire.example/a")
    plain, marked = classifier.classify([NEWS, item])
    assert (marked.scores, marked.signals) == (plain.scores, plain.signals)


def test_a_body_moves_the_score(classifier):
    headline = "Town reacts to the latest announcement"
    items = [Item(text=headline, body=body) for body in (SATIRICAL_BODY, SOBER_BODY)]
    satirical, sober = classifier.classify(items)
    assert satirical.scores.satire > sober.scores.satire + 0.3


@pytest.mark.parametrize(
    "text",
    [
        "Die Regierung plant ein neues Gesetz für den Klimaschutz",
        "El presidente anuncia nuevas medidas contra la sequía",
        "Le gouvernement annonce une réforme des retraites",
        "Правительство утвердило новый бюджет",
        "东京发生地震",
    ],
)
def test_a_language_that_the_bundle_lacks_is_uncertain(classifier, text):
    [verdict] = classifier.classify([text])
    assert (verdict.label, verdict.scores.satire) == (Label.UNCERTAIN, None)
    assert "unsupported language" in verdict.skipped["text"]


@pytest.mark.parametrize(
    "text", ["Oil prices dip", "Man bites dog", "Iran nuclear deal signed", "Tesla sales surge"]
)
def test_short_english_headlines_are_english(classifier, text):
    [verdict] = classifier.classify([text])
    assert (verdict.language, verdict.skipped) == ("en", {})


def test_turkish_is_judged_by_its_own_model(classifier):
    [verdict] = classifier.classify([TURKISH])
    assert (verdict.language, verdict.label) == ("tr", Label.UNFLAGGED)
    assert verdict.signals["bert.satire"] is None


@pytest.mark.parametrize("text", ["Breaking", "🙂🙂", "https://example.com/a", "Hava çok güzel"])
def test_too_little_text_is_uncertain_and_says_so(classifier, text):
    [verdict] = classifier.classify([text])
    assert verdict.label == Label.UNCERTAIN
    assert verdict.skipped["text"].startswith(("too little text", "no words"))


def test_mistakes_in_a_call_are_named(classifier):
    with pytest.raises(InputError, match="takes a list"):
        classifier.classify(NEWS)
    with pytest.raises(InputError, match="item 1: an item needs a text"):
        classifier.classify([NEWS, " "])


def test_an_endless_source_is_read_only_a_little_ahead(classifier):
    numbers = count()
    batches = ([Item(id=str(number), text=NEWS)] for number in numbers)
    verdicts = classifier.classify_batches(batches)
    assert [batch[0].id for batch in islice(verdicts, 5)] == list("01234")
    verdicts.close()
    assert next(numbers) < 200


@given(st.lists(st.text().filter(str.strip), max_size=5), st.none() | st.text())
def test_any_text_gets_a_verdict(classifier, texts, language):
    verdicts = classifier.classify([Item(text=text, language=language) for text in texts])
    assert [verdict.text for verdict in verdicts] == texts
    assert all(0 <= (verdict.scores.satire or 0) <= 1 for verdict in verdicts)


def test_judging_text_needs_no_heavy_library_and_leaves_nothing_behind(tmp_path):
    program = (
        "import sys; from newsieve.classifier import Classifier;"
        "Classifier.load().classify(['Rain delays the final']);"
        "print(*{'torch', 'sklearn', 'scipy', 'numba', 'faust', 'PIL'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], env={"HOME": tmp_path}, capture_output=True, check=True
    )
    assert done.stdout.strip() == b""
    # ONNX Runtime's telemetry, if it were on, would keep its queue here.
    assert not list(tmp_path.iterdir())
