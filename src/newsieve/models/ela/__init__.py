"""The networks that read error levels: the published classifier, and the splice finder."""
