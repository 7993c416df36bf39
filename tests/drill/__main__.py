"""python -m tests.drill [--embedded] [--s3] [--short] [--keep FOLDER]"""

import argparse
import signal
import tempfile
from pathlib import Path

from tests.drill.drill import drill
from tests.drill.night import SHORT, Size

LONGEST_MINUTES = 10


def out_of_time(*_):
    raise TimeoutError(f"The drill did not end in {LONGEST_MINUTES} minutes.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--embedded", action="store_true", help="`runpool serve`, in place of PostgreSQL and Redis")
    parser.add_argument("--s3", action="store_true", help="keep the files in SeaweedFS")
    parser.add_argument("--short", action="store_true", help="the size that the test suite runs")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the logs and the data")
    asked = parser.parse_args()
    signal.signal(signal.SIGALRM, out_of_time)
    signal.alarm(60 * LONGEST_MINUTES)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (asked.keep or Path(scratch)).resolve()
        drill(folder, SHORT if asked.short else Size(), embedded=asked.embedded, s3=asked.s3)
    print("The drill passed.")
