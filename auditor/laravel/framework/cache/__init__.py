"""The places that requests are counted in: the cache, Redis and the rate limiter."""
