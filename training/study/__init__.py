"""The study of Mertoğlu and Genç (2020), repeated on any labelled articles."""
