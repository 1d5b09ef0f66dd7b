"""Topic models fitted to files, and the page that shows them."""
