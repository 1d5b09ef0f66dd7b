"""Word vectors, distilled from a sentence encoder, that find paraphrases of known claims."""
