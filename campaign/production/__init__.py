"""Running a site as many processes: what it refuses to start with, its web and worker processes, and its logs."""
