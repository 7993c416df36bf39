"""A backup is one zip file, the same for every database and storage.

    backup.json             the migrations that had been applied, each table's columns and row count, missing files
    tables/TABLE.jsonl      one JSON array for each row
    kept/, uploads/         the files, under their names in the storage

Tables are read and written as the backup's migrations describe them, so any later version can restore it.
"""

FORMAT = 1
MANIFEST = "backup.json"
