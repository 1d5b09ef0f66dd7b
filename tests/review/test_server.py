from newsieve.feeds.picture_files import data_uri
from newsieve.review import server
from newsieve.stream.kafka.settings import KafkaTopic
from support.kafka import send
from support.known_things import CLAIM
from support.picture_samples import encoded, scene
from support.review_client import flagged


async def test_classify_answers_an_item_a_list_and_a_mistake(kafka, open_desk):
    async with open_desk(kafka) as desk:
        one = await desk.post("/classify", {"id": "x", "text": CLAIM, "source": "theonion.com"})
        assert ((await one.json())["id"], (await one.json())["label"]) == ("x", "satire")
        many = await desk.post("/classify", ["one headline", {"text": "another"}])
        assert [verdict["text"] for verdict in await many.json()] == ["one headline", "another"]
        for body, status, reason in [
            ({}, 400, "needs a text"),
            (["headline"] * 513, 400, "at most 512"),
            ("x" * 8_000_001, 413, "limit"),
        ]:
            reply = await desk.post("/classify", body)
            assert reply.status == status
            assert reason in (await reply.json())["error"]


async def test_other_sites_can_neither_post_nor_read_under_their_own_name(kafka, open_desk):
    async with open_desk(kafka) as desk:
        assert desk.url.startswith("http://127.0.0.1:")
        for headers, status in [
            ({"Origin": desk.url.rstrip("/"), "Sec-Fetch-Site": "same-origin"}, 200),
            ({"Origin": "https://other.example"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
            ({"Sec-Fetch-Site": "cross-site"}, 403),
            ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ]:
            assert (await desk.post("/classify", CLAIM, headers=headers)).status == status
        assert (await desk.get("/", headers={"Host": "localhost.other.example"})).status == 403
        page = await desk.get("/", headers={"Host": "localhost"})
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]


async def test_a_token_is_asked_of_everything_but_the_health_check(kafka, open_desk):
    async with open_desk(kafka, token="open sesame") as desk:
        assert "sesame" not in desk.url
        for path in ("/", "/queue", "/picture?id=a", "/?token=wrong", "/static/review.js"):
            assert (await desk.get(path)).status == 401
        assert (await desk.post("/classify", CLAIM)).status == 401
        assert (await desk.get("/healthz")).status == 200
        bearer = {"Authorization": "Bearer open sesame", "Host": "desk.example"}
        assert (await desk.post("/classify", CLAIM, headers=bearer)).status == 200
        page = await desk.get("/?token=open sesame")
        assert (page.status, page.url.query_string) == (200, "")
        assert (await desk.get("/queue")).status == 200


async def test_any_other_address_gets_a_token_made_up_for_it(kafka, open_desk, monkeypatch):
    # The test itself still binds nothing but the loopback address.
    monkeypatch.setattr(server, "is_loopback", lambda _: False)
    async with open_desk(kafka) as desk:
        assert (await desk.get("/")).status == 401
        assert (await desk.get("/?" + desk.url.partition("?")[2])).status == 200


async def test_only_web_links_become_links_and_pictures_are_redrawn(kafka, open_desk):
    evidence = [{"kind": "related", "summary": "a check", "url": " javascript:alert(1)"}]
    png = data_uri(encoded(scene(), "PNG"))
    messages = [
        flagged("a", url="javascript:alert(1)", evidence=evidence, image=png),
        flagged("b", image="data:image/svg+xml,<svg onload='alert(1)'/>"),
        flagged("c", image="https://pictures.example/1.jpg"),
    ]
    await send(kafka, KafkaTopic.FLAGGED, messages)
    async with open_desk(kafka) as desk:
        assert "href" not in await (await desk.get("/item?id=a")).text()
        assert "<img" not in await (await desk.get("/item?id=c")).text()
        assert (await desk.get("/picture?id=a")).content_type == "image/jpeg"
        assert (await desk.get("/picture?id=b")).status == 400
        assert (await desk.decide("a", "false", url="javascript:alert(1)")).status == 400
