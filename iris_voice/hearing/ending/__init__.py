"""The small language model that judges whether a sentence is whole."""
