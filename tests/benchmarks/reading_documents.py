"""How fast collections stream, and whether memory grows with them: python -m tests.benchmarks.reading_documents"""

import argparse
import base64
import csv
import gzip
import io
import json
import random
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

TARGET = 100_000

# Run in a process of its own, whose peak memory is that of the reading alone.
READ = """
import re, sys, time
from evaluation.formats.documents import read_documents
start = time.process_time()
count = sum(1 for _ in read_documents(sys.argv[1]))
print(count, time.process_time() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def csv_line(id, text):
    line = io.StringIO()
    csv.writer(line).writerow([id, text])
    return line.getvalue()


LINES = {
    "tsv": lambda id, text: f"{id}\t{text}\n",
    "tsv.gz": lambda id, text: f"{id}\t{text}\n",
    "tsv.tar.gz": lambda id, text: f"{id}\t{text}\n",
    "csv": csv_line,
    "jsonl": lambda id, text: json.dumps({"_id": id, "title": text[:30], "text": text}) + "\n",
    "sgml": lambda id, text: f"<DOC>\n<DOCNO>{id}</DOCNO>\n<TEXT>\n{text}\n</TEXT>\n</DOC>\n",
    "romip": lambda id, text: (
        f"<document><docID>{id}</docID><content>{base64.b64encode(text.encode('cp1251')).decode()}</content></document>\n"
    ),
    "ids": lambda id, text: f"{id}\n",
}


def write(folder, format, count):
    """Passages of about 340 characters, as MS MARCO's are. One in five is Russian."""
    draw = random.Random(1)
    texts = [
        " ".join("".join(draw.choices(letters, k=draw.randint(2, 8))) for _ in range(56)) + ', "the end".'
        for letters in (["etaoinshrdlu"] * 4 + ["оеаинтсрвлкм"]) * 1000
    ]
    path = folder / format
    with gzip.open(path, "wb", 1) if format == "tsv.gz" else path.open("wb") as file:
        file.writelines(LINES[format](f"doc-{at}", texts[at % len(texts)]).encode() for at in range(count))
    if format == "tsv.tar.gz":
        plain = path.rename(folder / "collection.tsv")
        with tarfile.open(path, "w:gz", compresslevel=1) as archive:
            archive.add(plain, plain.name)
        plain.unlink()
    return path


def measure(format, count):
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder), format, count)
        read, seconds, peak = subprocess.check_output([sys.executable, "-c", READ, path]).split()
    assert int(read) == count
    return count / float(seconds), int(peak) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=1_000_000)
    count = parser.parse_args().passages
    memory = f"MB for {count // 10:,} | MB for {count:,} (target: under twice)"
    print(f"| Format | Passages per CPU second (target {TARGET:,}) | {memory} |")
    print("|---|--:|--:|--:|")
    for format in LINES:
        (_, small), (rate, large) = measure(format, count // 10), measure(format, count)
        print(f"| {format} | {rate:,.0f} | {small:.0f} | {large:.0f} |", flush=True)


if __name__ == "__main__":
    main()
