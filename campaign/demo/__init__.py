"""A campaign to look around in. It needs no download and ships nobody else's data."""
