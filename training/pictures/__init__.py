"""Trainers and studies for pictures: the splice finder, ViLBERT and their baselines."""
