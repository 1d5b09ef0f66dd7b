"""Trainers of the text models: lexicons, the encoder, their fusion and thresholds."""
