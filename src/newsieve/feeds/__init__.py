"""Files, feeds and social formats into Items, and their pictures."""
