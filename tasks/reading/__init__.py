"""The one reader: uploads to files, files to text, text to records and values."""
