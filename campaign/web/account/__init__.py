"""Signing in, links and a person's own settings."""
