"""Alembic runs this file. The caller's transaction holds the write lock, so servers may start together."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
