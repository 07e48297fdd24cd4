"""SQLite takes any integer, but a site that grows must restore its backup into PostgreSQL."""

from django.core.validators import MaxValueValidator

FITS_INTEGER = MaxValueValidator(2**31 - 1)
FITS_SMALL_INTEGER = MaxValueValidator(30_000)  # with room for the positions that follow
