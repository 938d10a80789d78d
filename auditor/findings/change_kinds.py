"""What a change can do to an app."""

from enum import StrEnum


class Kind(StrEnum):
    """In the order in which reports list them."""

    LOST_AUTH = "lost-auth"
    LOST_GUARD = "lost-guard"
    LOST_ABILITY = "lost-ability"
    LOST_SIGNATURE = "lost-signature"
    LOST_CSRF = "lost-csrf"
    LOST_LIMIT = "lost-limit"
    LOOSER_LIMIT = "looser-limit"
    WIDER_PROXY_TRUST = "wider-proxy-trust"
    WEAKER_SETTING = "weaker-setting"
    LOOSER_AUDIT = "looser-audit"

    UNKNOWN = "unknown"
    ADDED_APP = "added-app"
    REMOVED_APP = "removed-app"
    ADDED_PUBLIC_ROUTE = "added-public-route"
    ADDED_ROUTE = "added-route"
    REMOVED_ROUTE = "removed-route"
    MOVED_ROUTE = "moved-route"
    CHANGED_ACCESS = "changed-access"
    TIGHTER_ACCESS = "tighter-access"
    CHANGED_LIMIT = "changed-limit"
    TIGHTER_LIMIT = "tighter-limit"
    JOINED_COUNTER = "joined-counter"
    CHANGED_PROXY_TRUST = "changed-proxy-trust"
    CHANGED_SETTING = "changed-setting"
    ADDED_ENVIRONMENT = "added-environment"
    REMOVED_ENVIRONMENT = "removed-environment"


# These can block, and so a suppression comment can name them.
WEAKENINGS = tuple(Kind)[: tuple(Kind).index(Kind.UNKNOWN)]
