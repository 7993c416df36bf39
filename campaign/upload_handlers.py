"""Django's handlers of uploads, taking a megabyte at a time. The parser has a cost for each piece."""

from django.core.files import uploadhandler

PIECE_BYTES = 1 << 20


class InMemory(uploadhandler.MemoryFileUploadHandler):
    chunk_size = PIECE_BYTES


class OnDisk(uploadhandler.TemporaryFileUploadHandler):
    chunk_size = PIECE_BYTES
