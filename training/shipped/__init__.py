"""Rebuilds the bundles that ship, from the public data sets."""
