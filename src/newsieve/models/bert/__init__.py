"""The text encoder: BERT or one of its kin, with early exits."""
