"""Writes the messages' JSON Schemas to schemas/json/: `python -m newsieve.schemas.export`."""

import json
from pathlib import Path

from newsieve.schemas import Flagged, Item, LabelledItem, Verdict
from newsieve.schemas.knowledge import ENTRY

FOLDER = Path(__file__).parent / "json"


def json_schemas() -> dict[str, str]:
    """Each file's text, by its name. Items are described as read, and verdicts as written."""
    schemas = {
        "item.json": Item.model_json_schema(),
        "labelled-item.json": LabelledItem.model_json_schema(),
        "verdict.json": Verdict.model_json_schema(mode="serialization"),
        "flagged.json": Flagged.model_json_schema(mode="serialization"),
        "knowledge.json": ENTRY.json_schema(),
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {name: json.dumps(dialect | schema, indent=2) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in json_schemas().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
