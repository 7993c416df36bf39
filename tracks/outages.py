"""Telling a service that is away, which passes, from a fault in the program, which does not."""

import errno

from django.db import InterfaceError, OperationalError

DISK_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EROFS, errno.ESTALE}
SQLITE_FAULTS = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")
# A lost connection, a deadlock, lack of resources, a shutdown, a failing disk, a standby, a stalled transaction.
POSTGRESQL_FAULTS = ("08", "40", "53", "57", "58", "25006", "25P03")


class StorageAway(Exception):
    """The file storage cannot be read or written just now."""


def is_outage(error: BaseException | None) -> bool:
    if isinstance(error, StorageAway | InterfaceError):
        return True
    if isinstance(error, OSError):
        return error.errno in DISK_FAULTS
    driver = error and error.__cause__
    if name := getattr(driver, "sqlite_errorname", ""):
        return name.startswith(SQLITE_FAULTS)
    if state := getattr(driver, "sqlstate", ""):
        return state.startswith(POSTGRESQL_FAULTS)
    return isinstance(error, OperationalError)  # With no server to answer, there is no code.
