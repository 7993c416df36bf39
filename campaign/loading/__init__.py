"""A whole track from a `track.toml` and the files beside it."""
