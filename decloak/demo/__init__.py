"""`decloak demo --serve`: the whole product, running on made-up traffic."""
