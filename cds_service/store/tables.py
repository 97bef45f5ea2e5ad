"""The tables as this release uses them. Any change needs a migration, and a new REVISION."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "3"
metadata = MetaData()

configurations = Table(
    "configurations",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("legend", LargeBinary, nullable=False),
)
evaluations = Table(
    "evaluations",
    metadata,
    Column("id", Text, primary_key=True),  # Sorts by time.
    Column("time", Double, nullable=False, index=True),
    Column("hook_instance", Text),
    Column("client", Text, nullable=False),  # Its issuer, or empty without authentication.
    Column("fhir_server", Text),  # Ids are unique only within one server.
    Column("service", Text, nullable=False),
    Column("user_id", Text),
    Column("patient_id", Text, nullable=False, index=True),
    Column("digest", Text, nullable=False),
    Column("record", LargeBinary, nullable=False),
    Column("tenant", Text),  # From the client's token. One issuer can serve many hospitals.
    Column("stay", Text),  # An override ends with its stay.
)
cards = Table(
    "cards",
    metadata,
    Column("uuid", Text, primary_key=True),
    Column(
        "evaluation_id",
        Text,
        ForeignKey("evaluations.id", ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
    Column("topic", Text, nullable=False),
    Column("state", Text, nullable=False),  # shown, snoozed or silent
    Column("tiers", Text, nullable=False),  # JSON: each score's tier, the lead first.
    Column("severity", Text, nullable=False),  # JSON. Once overridden, the mildest seen since.
    Column("time", Double),  # Its evaluation's, so that the rates need only this index.
    Index("ix_cards_rates", "tiers", "state", "time"),
)
feedback = Table(
    "feedback",
    metadata,
    Column("card", Text, ForeignKey("cards.uuid", ondelete="CASCADE"), primary_key=True),
    Column("fingerprint", Text, primary_key=True),
    Column("time", Double, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("reason", Text),
    Column("comment", Text),
    Column("suggestion", Text),
    Column("snoozes", Text, index=True),  # For an override, a hash of its Viewing.
)
tokens = Table(
    "tokens",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("expires", Double, nullable=False, index=True),
)
topic_numbers = Table(
    "topic_numbers",
    metadata,
    Column("id", Text, primary_key=True),  # A hash of the client, tenant, service and patient.
    Column("time", Double, nullable=False, index=True),  # Of the last call.
    Column("numbers", Text, nullable=False),  # JSON: see topic_numbers.py.
)

# The SMART app's.
sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),  # A hash of the secret that the user's page holds.
    Column("sealed", LargeBinary, nullable=False),  # Encrypted under that secret.
    Column("expires", Double, nullable=False, index=True),
)
entries = Table(
    "entries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("fhir_server", Text, nullable=False),
    Column("patient_id", Text, nullable=False, index=True),
    Column("input", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("entered", Double, nullable=False, index=True),
    Column("user_id", Text, nullable=False),
    Column("user_name", Text, nullable=False),
    Column("withdrawn", Double),
    Column("merged_with", Text, nullable=False, server_default=""),
)
filings = Table(
    "filings",
    metadata,
    Column("id", Text, primary_key=True),  # An entry's, or a hash of one tap on a score.
    Column("time", Double, nullable=False, index=True),
    Column("result", Text, nullable=False),  # taken, refused or unknown
)
app_events = Table(
    "app_events",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("client", Text, nullable=False),
    Column("fhir_server", Text, nullable=False),
    Column("user_id", Text),
    Column("patient_id", Text, index=True),
    Column("action", Text, nullable=False),
    Column("detail", Text),
)
