"""Inline signals, as pure functions over batches."""
