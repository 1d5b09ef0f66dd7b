"""Tensor topics: Poisson CP of the symmetric tensor of word triples."""
