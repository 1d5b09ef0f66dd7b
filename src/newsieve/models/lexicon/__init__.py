"""The model of inline features: lexicons, a dictionary and a linear model of terms."""
