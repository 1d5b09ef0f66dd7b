"""One reader for each social network. Each gives None for JSON that is not its own."""
