"""Signs of whether a speaker has finished: a small language model, and the tune of the voice."""
