"""Jobs belong to the database. The broker only hurries them along, so losing a message loses nothing."""

from tracks.jobs.attempts import Attempt, perform
from tracks.jobs.queue import enqueue, handler
from tracks.jobs.sweeper import sweep

__all__ = ["Attempt", "enqueue", "handler", "perform", "sweep"]
