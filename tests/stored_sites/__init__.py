"""One small site for each released version, as that version stored it. Every later version must open them all.

Each VERSION.tar.xz holds the data folder, a backup of it, and what the API then answered. Just before a release, run

    python -m tests.stored_sites.make

and commit the file. The file of a released version is never made again.
"""
