"""The marks that stand for a secret or an unknown in a path or a parameter."""

HOLE = "{?}"

# `{secret}`, or the secret's name: `{WEBHOOK_SECRET}`, `{services.telegram.token}`, `{secret.key}`, `{$token}`.
# A route's own parameter is one word, and nearly always in small letters.
SECRET_MARK = r"\{(secret|[A-Z][A-Z0-9_]*|\w*+[^\w{}?:][^{}?]*)\}"
