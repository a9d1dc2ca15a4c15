"""The review queue, decisions, authors and threads, and their database.

Functions here take a connection and are plain synchronous Python. `Database` runs each in one transaction.
"""
