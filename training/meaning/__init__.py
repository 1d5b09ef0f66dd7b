"""Builds the bundle part that finds paraphrases of fact-checked claims."""
