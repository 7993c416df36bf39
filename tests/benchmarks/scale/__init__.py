"""Every page, route, job, command and function, on a large site and on one a tenth of its size. See docs/speed.md."""
