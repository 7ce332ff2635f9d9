"""The browser page: serving it, in the foreground or the background."""
