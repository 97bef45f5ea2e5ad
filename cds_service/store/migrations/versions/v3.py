"""Epic's topic codes are numbered, and an entry in the app knows of the merges that then held."""

from alembic import op
from sqlalchemy import Column, Double, Text

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "topic_numbers",
        Column("id", Text, primary_key=True),
        Column("time", Double, nullable=False, index=True),
        Column("numbers", Text, nullable=False),
    )
    op.add_column("entries", Column("merged_with", Text, nullable=False, server_default=""))
