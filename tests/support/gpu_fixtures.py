import os
import shutil

import pytest

HAS_GPU = shutil.which("nvidia-smi") is not None
if not HAS_GPU:
    # Triton reads this once, when it is first imported, and then runs its kernels in numpy.
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.fixture
def kernel_device():
    """Where the GPU kernels run: on the GPU if there is one, and else in Triton's interpreter."""
    return "cuda" if HAS_GPU else "cpu"
