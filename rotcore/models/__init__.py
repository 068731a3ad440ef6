"""A model, the kinds of row that it can hold, and the encoders that make vectors for texts."""
