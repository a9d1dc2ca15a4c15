"""The table reader that word lists and files of comments share."""
