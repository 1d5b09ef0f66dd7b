"""The fact-checkers' page: the flagged queue, their decisions, and POST /classify."""
