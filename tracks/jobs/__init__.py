"""Jobs belong to the database. The broker only hurries them along, so losing a message loses nothing."""

from tracks.jobs.attempts import Attempt, carry_out, perform, take_on
from tracks.jobs.endings import retry
from tracks.jobs.housekeeping import chore
from tracks.jobs.queue import enqueue, handler
from tracks.jobs.sweeper import sweep

__all__ = ["Attempt", "carry_out", "chore", "enqueue", "handler", "perform", "retry", "sweep", "take_on"]
