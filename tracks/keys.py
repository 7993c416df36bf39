"""The secrets of links and API tokens. They are random and long, so a fast hash keeps them safe."""

import hashlib
import secrets


def new_secret() -> str:
    """Letters and digits only: a leading hyphen would read as an option, and mail programs drop a trailing one."""
    return secrets.token_hex(24)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
