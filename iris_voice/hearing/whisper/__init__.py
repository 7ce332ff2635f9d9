"""Whisper: its weights, its two engines and the reading of what it writes."""
