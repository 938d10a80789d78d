"""The Predis client takes the same commands as Laravel's connection."""

from auditor.laravel.framework.cache.redis import Redis


class Client(Redis):
    NAME = "Predis\\Client"


MODELS = [Client]
