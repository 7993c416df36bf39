"""Reads worth a name. They take objects that `tracks.access` has already let through."""
