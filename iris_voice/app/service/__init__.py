"""Starts Iris at login."""
