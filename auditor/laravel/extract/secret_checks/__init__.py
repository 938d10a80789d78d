"""What a client can repeat without limit: a guess at a password or a code, or a request for mail."""
