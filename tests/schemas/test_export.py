from newsieve.schemas.export import FOLDER, json_schemas


def test_committed_json_schemas_are_those_of_the_models():
    committed = {path.name: path.read_text(encoding="utf-8") for path in FOLDER.iterdir()}
    assert committed == json_schemas(), "run: python -m newsieve.schemas.export"
