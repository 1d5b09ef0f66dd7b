"""A real-time classifier of satire and fake news."""
