"""Data sets, trainers, evaluation and reports."""
