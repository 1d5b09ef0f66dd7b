"""What is already known, and how it outranks the models."""

from newsieve.classifier.knowledge.knowledge import Knowledge

__all__ = ["Knowledge"]
