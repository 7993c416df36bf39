import logging
import re

SECRET_IN_PATH = re.compile(r"(?<=/link/)[\w-]+")


class HideLinkSecrets(logging.Filter):
    """Django and the web server name the path of a request that fails, and a link's path holds its secret."""

    def filter(self, record: logging.LogRecord) -> bool:
        if SECRET_IN_PATH.search(message := record.getMessage()):
            record.msg, record.args = SECRET_IN_PATH.sub("...", message), None
        return True
