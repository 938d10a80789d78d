"""What the framework's middleware does about who may call a route."""

from enum import Flag, auto

from msgspec import Struct

from auditor.laravel.runtime import illuminate


class Duty(Flag):
    NONE = 0
    SIGN_IN = auto()  # turns every guest away
    ABILITY = auto()  # admits only some users
    USER_TEST = auto()  # any user can pass, after a further step
    GATE = auto()  # asks the gate, which may admit a guest
    OWN_TEST = auto()  # may turn a guest away, by a test that we do not follow
    SIGNATURE = auto()
    CSRF = auto()
    SESSION = auto()
    STATEFUL = auto()  # does its other duties only for requests from the app's own pages
    ENCRYPTION = auto()
    CORS = auto()
    THROTTLE = auto()


class Known(Struct, frozen=True):
    duties: Duty = Duty.NONE
    guards: slice | None = None  # the parameters that name the guards that it asks; without them it asks the default
    needs_all: bool | None = None  # whether a user needs all of its parameters, or one; None if they are no list


ALL, FIRST, SECOND, DEFAULT = slice(None), slice(1), slice(1, 2), slice(0)
CSRF_CLASSES = ("PreventRequestForgery", "ValidateCsrfToken", "VerifyCsrfToken")

# By class, or by a namespace for the classes that are not listed.
FRAMEWORK = {
    illuminate.AUTHENTICATE: Known(Duty.SIGN_IN, ALL),
    illuminate.BASIC_AUTH: Known(Duty.SIGN_IN, FIRST),
    illuminate.AUTHORIZE: Known(Duty.GATE | Duty.ABILITY),
    illuminate.ALIASES["guest"]: Known(Duty.NONE, ALL),
    illuminate.ALIASES["verified"]: Known(Duty.SIGN_IN | Duty.USER_TEST, DEFAULT),
    illuminate.ALIASES["password.confirm"]: Known(Duty.OWN_TEST | Duty.USER_TEST),
    illuminate.ALIASES["signed"]: Known(Duty.SIGNATURE),
    **dict.fromkeys((illuminate.THROTTLE, illuminate.REDIS_THROTTLE), Known(Duty.THROTTLE)),
    illuminate.START_SESSION: Known(Duty.SESSION),
    "Illuminate\\Cookie\\Middleware\\EncryptCookies": Known(Duty.ENCRYPTION),
    "Illuminate\\Http\\Middleware\\HandleCors": Known(Duty.CORS),
    **{f"Illuminate\\Foundation\\Http\\Middleware\\{name}": Known(Duty.CSRF) for name in CSRF_CLASSES},
    "Illuminate\\": Known(),
}
