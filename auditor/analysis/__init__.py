"""What follows from the facts: counters, simulated requests, client addresses and witnesses."""
