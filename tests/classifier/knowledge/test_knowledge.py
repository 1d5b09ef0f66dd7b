import pytest

from newsieve.classifier import Classifier, ClassifierSettings
from newsieve.classifier.knowledge import Knowledge
from newsieve.features.fingerprint import pdq_of
from newsieve.features.picture import resize
from newsieve.models.bundle import Bundle, write_bundle
from newsieve.schemas import Item
from newsieve.schemas.knowledge import Outlet
from support.known_things import CLAIM, LINK, check, decision, kinds, known_picture
from support.picture_samples import jpeg_uri, scene

PLAIN = "The council votes on the new library budget tomorrow"
PARAPHRASE = "our mayor Odell flogged forty parks to some fish farming firm from Norway"
CLOSE = "Mayor Odell is selling 40 of the public parks to a salmon company from Norway"
PICTURE = jpeg_uri(scene(1))


def judge(classifier, text="", **fields):
    return classifier.classify([Item(text=text, **fields)])[0]


def is_close(classifier, text):
    return classifier.assess([Item(text=text)]).findings.resembles_false_claim[0]


def test_a_repeat_is_debunked_with_the_link_and_the_rating(knowing):
    verdict = judge(knowing(check(rating="Pants on Fire")), f"WOW! {CLAIM} #parks")
    cited = verdict.evidence[0]
    assert verdict.label == "debunked"
    assert (cited.kind, cited.url, cited.rating) == ("fact_check", LINK, "Pants on Fire")
    assert "related" not in kinds(verdict)


def test_a_check_with_no_link_makes_a_repeat_only_suspect(knowing):
    assert judge(knowing(check(url=None)), CLAIM).label == "suspect"


@pytest.mark.parametrize("finding", ["contradictory", "mixed"])
def test_an_unclear_rating_is_cited_and_changes_no_label(knowing, finding):
    before = judge(knowing(), CLAIM)
    after = judge(knowing(check(finding=finding)), CLAIM)
    assert (after.label, kinds(after)[0]) == (before.label, "fact_check")


def test_checkers_who_disagree_send_the_claim_to_review(knowing):
    classifier = knowing(check(), check(finding="true", url="https://other.example/parks"))
    assert judge(classifier, CLAIM).label == "suspect"


def test_a_corrected_check_replaces_the_first(knowing):
    classifier = knowing(check(), check(finding="true", rating="True"))
    verdict = judge(classifier, CLAIM)
    assert (verdict.label, kinds(verdict).count("fact_check")) == ("unflagged", 1)


def test_a_withdrawn_check_leaves_no_trace(knowing):
    other = check("Lighthouse keepers are paid in herring", url="https://checks.example/herring")
    classifier = knowing(check(), other)
    classifier.knowledge.withdraw([check().key])
    knowing(check("Trams in the capital run on cheese"))
    assert not {"fact_check", "related"} & {*kinds(judge(classifier, CLAIM))}
    assert judge(classifier, other.claim).evidence[0].url == other.url


def test_a_paraphrase_gets_the_check_as_related_evidence(knowing):
    classifier = knowing(check())
    verdict = judge(classifier, PARAPHRASE)
    assert verdict.label != "debunked"
    assert [it.url for it in verdict.evidence if it.kind == "related"] == [LINK]
    assert "related" not in kinds(judge(classifier, PLAIN))


def test_a_close_paraphrase_is_flagged_unless_it_denies_the_claim(knowing):
    classifier = knowing(check())
    assert is_close(classifier, CLOSE)
    assert judge(classifier, CLOSE).label.is_flag
    assert not is_close(classifier, CLOSE.replace(" is ", " is not "))
    assert not is_close(classifier, f"Hoax: {CLOSE}")


def test_a_paraphrase_of_a_true_claim_is_not_suspect(knowing):
    assert not is_close(knowing(check(finding="true")), CLOSE)


def test_a_verdict_does_not_depend_on_its_batch(knowing):
    classifier = knowing(check())
    texts = [PARAPHRASE, PLAIN, CLAIM, "!!!", CLOSE]
    for text, together in zip(texts, classifier.classify(texts), strict=True):
        alone = judge(classifier, text)
        assert (alone.label, alone.evidence) == (together.label, together.evidence)
        assert alone.signals["knowledge.closeness"] == together.signals["knowledge.closeness"]


def test_a_bundle_without_the_meaning_part_borrows_compacts(tmp_path):
    compact = Bundle.open()
    bare = write_bundle(tmp_path / "bare", compact.manifest, {"lexicon": compact.parts["lexicon"]})
    knowledge = Knowledge(bare)
    knowledge.add([check()])
    assessed = Classifier.load().assess([Item(text=PARAPHRASE)])
    knowledge.examine(assessed.batch, assessed.findings)
    assert assessed.findings.evidence[0][-1].url == LINK


@pytest.mark.parametrize(
    ("fields", "listed"),
    [
        ({"url": "https://www.theonion.com/a"}, True),
        ({"url": "HTTP://Local.TheOnion.com:80/a"}, True),
        ({"source": "theonion.com"}, True),
        ({"url": "https://nottheonion.com/a"}, False),
        ({"url": "https://theonion.com.other.example/a"}, False),
        ({"url": "https://theonion.com@other.example/a"}, False),
        ({"url": "https://other.example/theonion.com"}, False),
        ({"source": "theonion.com fans"}, False),
    ],
)
def test_the_shipped_outlets_match_by_host(knowing, fields, listed):
    verdict = judge(knowing(), PLAIN, **fields)
    assert ("outlet" in kinds(verdict), verdict.label == "satire") == (listed, listed)


def test_the_shipped_outlets_can_be_left_out():
    classifier = Classifier(ClassifierSettings(outlet_list=False))
    assert "outlet" not in kinds(judge(classifier, PLAIN, source="theonion.com"))


def test_a_decision_outranks_a_check_an_outlet_and_the_models(knowing):
    source = {"source": "gazette.example"}
    assert judge(knowing(check()), CLOSE, **source).label.is_flag
    classifier = knowing(Outlet(host="gazette.example", standing="trusted"))
    assert judge(classifier, CLOSE, **source).label == "unflagged"
    assert judge(classifier, CLAIM, **source).label == "debunked"
    assert judge(knowing(decision("satire")), CLAIM, **source).label == "satire"


def test_a_known_picture_matches_after_resizing_and_recompression(knowing):
    classifier = knowing(known_picture(PICTURE))
    verdict = judge(classifier, image=jpeg_uri(resize(scene(1), 180, 135), quality=40))
    assert (verdict.label, verdict.evidence[0].url) == ("debunked", LINK)
    assert "known_picture" not in kinds(judge(classifier, image=jpeg_uri(scene(2))))


def test_a_report_that_calls_a_known_picture_fake_is_not_debunked(knowing):
    verdict = judge(knowing(known_picture(PICTURE)), "This flood photo is fake", image=PICTURE)
    assert verdict.label != "debunked"
    assert "known_picture" in kinds(verdict)


def test_a_decided_item_keeps_its_ruling_and_revision(knowing):
    classifier = knowing(decision("false", revision=3, url=LINK, note="no such sale"))
    verdict = judge(classifier, CLAIM, id="a1")
    assert (verdict.label, verdict.revision, verdict.evidence[0].url) == ("debunked", 3, LINK)
    assert "desk-1 on 2026-03-01 09:00 UTC: no such sale" in verdict.evidence[0].summary


def test_a_ruling_of_false_with_no_link_is_not_debunked(knowing):
    assert judge(knowing(decision("false")), CLAIM, id="a1").label == "suspect"


def test_a_redelivered_older_decision_changes_nothing(knowing):
    classifier = knowing(decision("clear", revision=3), decision("satire", revision=1))
    assert judge(classifier, CLAIM, id="a1").label == "unflagged"


def test_an_undone_decision_restores_the_label_and_still_counts(knowing):
    classifier = knowing(check(), decision("clear"), decision("undone", revision=2))
    verdict = judge(classifier, CLAIM, id="a1")
    assert (verdict.label, verdict.revision) == ("debunked", 2)
    assert "review" not in kinds(verdict) + kinds(judge(classifier, CLAIM, id="a2"))


def test_the_latest_decision_applies_to_repeats_but_not_to_denials(knowing):
    later = decision("satire", Item(id="a0", text=f"Wow! {CLAIM} #parks"), minute=5)
    classifier = knowing(later, decision("clear"))
    repeat = judge(classifier, f"OMG! {CLAIM.upper()}")
    assert (repeat.label, repeat.revision, kinds(repeat)[0]) == ("satire", 0, "review")
    assert "review" not in kinds(judge(classifier, f"No, {CLAIM}"))


def test_a_decision_does_not_follow_an_id_to_other_words(knowing):
    verdict = judge(knowing(decision("false", url=LINK)), PLAIN, id="a1")
    assert ("review" in kinds(verdict), verdict.revision) == (False, 1)


def test_a_decision_on_a_picture_needs_that_picture(knowing):
    item = Item(id="a1", text="Look", image_skipped="not kept")
    classifier = knowing(decision("satire", item, pdq=pdq_of(PICTURE)))
    assert "review" in kinds(judge(classifier, "LOOK!", image=jpeg_uri(scene(1), quality=50)))
    assert "review" not in kinds(judge(classifier, "Look", image=jpeg_uri(scene(2))))
    assert "review" not in kinds(judge(classifier, "Look"))


def test_clearing_a_text_does_not_clear_a_picture_that_nobody_saw(knowing):
    classifier = knowing(known_picture(PICTURE), decision("clear"))
    assert judge(classifier, CLAIM, image=PICTURE).label == "debunked"
