import json

import pytest

from newsieve.classifier import Classifier
from newsieve.classifier.knowledge.files import read_knowledge
from newsieve.feeds.reader import Reader
from newsieve.schemas.errors import InputError
from support.known_things import CLAIM, LINK, check, decision
from support.picture_samples import encoded, scene


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **defaults):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / name).write_text(text)
        return list(read_knowledge(Reader(), [tmp_path / name], defaults))

    return write_and_read


def claim_review(**rating):
    author = [{"@type": "Organization", "name": "Checks"}]
    fields = {"claimReviewed": CLAIM, "url": LINK, "author": author, "reviewRating": rating}
    return {"@type": "ClaimReview", "datePublished": "2026-03-01T09:00:00Z", **fields}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda review: review,
        lambda review: [review],
        lambda review: {"@graph": [{"@type": "WebPage"}, review]},
        lambda review: {"@type": "DataFeed", "dataFeedElement": [{"item": [review]}]},
    ],
)
def test_a_claim_review_is_found_however_it_is_wrapped(read, wrap):
    entries = read("checks.json", wrap(claim_review(alternateName="False")))
    assert entries == [check(checker="Checks", published="2026-03-01")]


@pytest.mark.parametrize(
    ("rating", "finding"),
    [
        ({"alternateName": "Pants on Fire!"}, "false"),
        ({"alternateName": "False. The parks were leased."}, "false"),
        ({"alternateName": "Not false"}, "mixed"),
        ({"alternateName": "Half True", "ratingValue": 1, "bestRating": 5}, "mixed"),
        ({"alternateName": "True", "ratingValue": 1, "bestRating": 6}, "contradictory"),
        ({"alternateName": "False", "ratingValue": "-1", "bestRating": "-1"}, "false"),
        ({"alternateName": "Labeled Satire"}, "satire"),
        ({"alternateName": "Epätosi", "ratingValue": 1, "bestRating": 5}, "false"),
        ({"alternateName": "Tosi", "ratingValue": 1}, "mixed"),
        ({"ratingValue": 5}, "true"),
        ({"ratingValue": 3}, "mixed"),
    ],
)
def test_only_a_clear_rating_is_a_finding_of_false(read, rating, finding):
    assert read("checks.json", claim_review(**rating))[0].finding == finding


def test_a_google_reply_gives_one_check_for_each_review(read):
    reviews = [
        {"publisher": {"site": "checks.example"}, "url": LINK, "textualRating": "False"},
        {"url": "https://other.example/1", "textualRating": "Misleading"},
    ]
    entries = read("reply.json", {"claims": [{"text": CLAIM, "claimReview": reviews}]})
    assert [entry.finding for entry in entries] == ["false", "mixed"]
    assert entries[0] == check(checker="checks.example")


def test_a_spreadsheet_reads_like_json_lines(read):
    assert read("checks.csv", f"Claim;Verdict;Link\n{CLAIM};False;{LINK}\n") == [check()]


def test_a_label_stands_in_for_unknown_words_and_may_contradict_known_ones(read, caplog):
    rows = [("false", "Legendary tosh"), ("true", "false"), (False, None)]
    lines = [json.dumps({"text": CLAIM, "label": label, "rating": it}) for label, it in rows]
    entries = read("checks.jsonl", "\n".join(lines))
    assert [entry.finding for entry in entries] == ["false", "contradictory", "false"]
    assert "2 rated false with no link" in caplog.text
    assert "1 whose rating contradicts itself" in caplog.text


def test_rows_of_two_files_that_share_an_id_are_both_kept():
    assert check(id="1").key != check("Trams run on cheese", id="1").key


@pytest.mark.parametrize(
    ("name", "content", "defaults"),
    [
        ("satire-sites.txt", "# ours\nhttps://www.Spoof.example/\n", {}),
        ("sites.txt", "spoof.example\n", {"standing": "satire"}),
        ("sites.csv", "domain,type\nspoof.example,Satirical\n", {}),
    ],
)
def test_an_outlet_list_may_say_its_kind_in_three_ways(read, name, content, defaults):
    [outlet] = read(name, content, **defaults)
    assert (outlet.host, outlet.standing) == ("spoof.example", "satire")


def test_a_picture_is_read_from_a_row_or_on_its_own(read, tmp_path):
    (tmp_path / "flood.jpg").write_bytes(encoded(scene()))
    from_row = read("pictures.csv", f"image,rating,url\nflood.jpg,Altered,{LINK}\n")
    alone = read_knowledge(Reader(), [tmp_path / "flood.jpg"], {"rating": "Altered", "url": LINK})
    assert from_row == list(alone)
    assert (from_row[0].kind, from_row[0].finding) == ("picture", "false")


def test_listed_entries_read_back_the_same(read):
    entries = [check(), decision("clear")]
    assert read("backup.jsonl", "\n".join(it.model_dump_json() for it in entries)) == entries


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ({"text": CLAIM}, "no rating"),
        ({"text": CLAIM, "rating": "False", "url": "javascript:alert(1)"}, "must start with http"),
        ({"host": "paper.example/humour", "standing": "satire"}, "with no path"),
        ({"host": "paper.example", "standing": "untrusted"}, "satire or trusted"),
        ({"image": "missing.jpg", "rating": "False"}, "no such file"),
        ({"score": 3}, "no claim, image or host"),
        (check().model_dump() | {"schema_version": 2}, "newer format"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(read, row, reason):
    with pytest.raises(InputError, match=f"bad.jsonl:1.*{reason}"):
        read("bad.jsonl", json.dumps(row) + "\n")


def test_a_classifier_loads_knowledge_from_files(tmp_path):
    (tmp_path / "checks.json").write_text(json.dumps(claim_review(alternateName="False")))
    classifier = Classifier.load(knowledge=[tmp_path / "checks.json"])
    assert classifier.classify([CLAIM])[0].label == "debunked"
