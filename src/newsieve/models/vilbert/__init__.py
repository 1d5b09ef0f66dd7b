"""ViLBERT: a text stream and a picture stream, joined by co-attention."""
