"""How much input is read. Each limit is far above what a campaign brings."""

MEGABYTE = 1024 * 1024

UPLOAD_BYTES = 50 * MEGABYTE
UNPACKED_BYTES = 100 * MEGABYTE
FILES = 1000
NESTED_ARCHIVES = 2
RECORDS = 1_000_000
TEXT_CHARACTERS = 100_000
