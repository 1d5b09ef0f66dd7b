"""What the worker's and replay's benchmarks are made of. They start servers as the tests do."""

import sys
from pathlib import Path

import newsieve  # noqa: F401 (it turns ONNX Runtime's telemetry off)

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
