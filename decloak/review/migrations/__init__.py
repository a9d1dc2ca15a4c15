"""Alembic's scripts. Every process brings the database up to date as it opens it."""
