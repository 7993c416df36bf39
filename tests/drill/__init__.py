"""Deadline night, with real processes on loopback and one fault after another. See docs/guarantees.md."""
