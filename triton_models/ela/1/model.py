from newsieve.cli.triton_model import TritonPythonModel

__all__ = ["TritonPythonModel"]
