"""Why the store cannot be used. No message holds a password or patient data."""

from sqlalchemy.exc import SQLAlchemyError


class BadStore(Exception):
    """The database's address, file or version is wrong, and the operator must put it right."""


class StoreDown(Exception):
    """The database does not answer now."""


FAILURES = (SQLAlchemyError, TimeoutError, BadStore)
"""What using a database or one of the local files can raise."""
