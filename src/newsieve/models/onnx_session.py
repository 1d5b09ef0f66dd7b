"""How every graph is opened in ONNX Runtime."""

from pathlib import Path

import onnxruntime


def open_session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Callers spread batches over the cores, which wastes less than splitting each operation.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # A memory plan is kept for each shape of input, and shapes here rarely repeat.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        # Each fused operator is slower than the two that it replaces.
        disabled_optimizers=["SkipLayerNormFusion", "BiasGeluFusion"],
    )
