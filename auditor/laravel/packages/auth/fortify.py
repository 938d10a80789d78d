"""laravel/fortify."""

from __future__ import annotations

from auditor.laravel.packages.auth.features import FeatureList
from auditor.laravel.packages.declaring import RouteSwitch, Row, group, route
from auditor.laravel.packages.package import Package
from auditor.laravel.packages.terms import Term, any_of, before, coalesce, config, same, since, text, unknown, when
from auditor.laravel.runtime.entries import flatten, shown
from auditor.model.effects import Backend, HandLimiter, Tally
from auditor.model.guesses import SOME_EMAIL, Exposure, Target
from auditor.model.keys import KeyPart, Limit, Part
from auditor.model.limiters import Answer
from auditor.php.evaluation.call import Call
from auditor.php.values import Value
from auditor.php.values.convert import truth
from auditor.php.values.objects import Object
from auditor.source.paths import join
from auditor.source.span import Span

_LOGIN = ("Laravel\\Fortify\\Http\\Controllers\\AuthenticatedSessionController", "store")
_CHALLENGE = ("Laravel\\Fortify\\Http\\Controllers\\TwoFactorAuthenticatedSessionController", "store")
_RESET_LINK = ("Laravel\\Fortify\\Http\\Controllers\\PasswordResetLinkController", "store")
_HAS_FACTOR = "Laravel\\Fortify\\TwoFactorAuthenticatable"
_STEP = "EnsureLoginIsNotThrottled"
_KEY = (KeyPart(Part.INPUT, "email"), KeyPart(Part.ADDRESS))
_PASSKEYS_SINCE = "1.37.0"


class Fortify(RouteSwitch):
    NAME = "Laravel\\Fortify\\Fortify"

    @staticmethod
    def php_username(call: Call) -> Value:
        return call.vm.call("config", call.at, "fortify.username", "email")


class Features(FeatureList):
    NAME = "Laravel\\Fortify\\Features"
    FILE = "fortify"
    FEATURES = {
        "registration": "registration",
        "resetpasswords": "reset-passwords",
        "emailverification": "email-verification",
        "updateprofileinformation": "update-profile-information",
        "updatepasswords": "update-passwords",
        "twofactorauthentication": "two-factor-authentication",
        "passkeys": "passkeys",
    }
    QUESTIONS = {
        "canupdateprofileinformation": "update-profile-information",
        "canmanagetwofactorauthentication": "two-factor-authentication",
        "canmanagepasskeys": "passkeys",
    }


class RoutePath(Object):
    NAME = "Laravel\\Fortify\\RoutePath"

    @staticmethod
    def php_for(call: Call) -> Value:
        path = call.vm.call("config", call.at, f"fortify.paths.{shown(call.arg(0, 'routeName'))}")
        return call.arg(1, "default") if path is None else path


def _route(line: str, *middleware: Term, name: Term = True, when: Term = True, limiter: str | None = None) -> Row:
    """The line has the verb, the path, the action and the key in `fortify.paths`, which is the usual name too."""
    verb, uri, action, key = line.split()
    path = since("1.17.0", coalesce(config(f"fortify.paths.{key}"), uri), uri)
    at = limiter and config(f"fortify.limiters.{limiter}")
    return route(verb, path, action, key if name is True else name, *middleware, when=when, at=at)


def _setting(line: str, *, when: Term = True) -> Row:
    """One of the routes that manage two-factor authentication, which had no names at first."""
    return _route(line, name=since("1.7.13", line.split()[-1]), when=when)


def _throttle(limiter: str) -> Term:
    limit = config(f"fortify.limiters.{limiter}")
    return when(limit, text("throttle:", limit))


def _stored(page: str) -> Term:
    """The name of the route that takes a page's form."""
    return since("1.24.4", f"{page}.store", since("1.24.3", when(_VIEWS, None, page)))


_GUARD = config("fortify.guard")
_GUEST = since("1.7.12", text("guest:", _GUARD), "guest")
_AUTH = since("1.8.0", text(since("1.8.6", config("fortify.auth_middleware", "auth"), "auth"), ":", _GUARD), "auth")
_VIEWS = any_of(before("1.7.0"), config("fortify.views", True))
_NAME_ON_FORM = since("1.11.2", before("1.24.3", "password.confirm"))
_NAME_ON_PAGE = when(_NAME_ON_FORM, None, "password.confirm")

_SESSIONS = group(
    _route("GET login AuthenticatedSessionController@create login", _GUEST, when=_VIEWS),
    _route(
        "POST login AuthenticatedSessionController@store login",
        _GUEST,
        _throttle("login"),
        name=_stored("login"),
        limiter="login",
    ),
    _route("POST logout AuthenticatedSessionController@destroy logout", since("1.21.3", _AUTH)),
)
_RESETS = group(
    _route("GET forgot-password PasswordResetLinkController@create password.request", when=_VIEWS),
    _route("GET reset-password/{token} NewPasswordController@create password.reset", when=_VIEWS),
    _route("POST forgot-password PasswordResetLinkController@store password.email"),
    _route("POST reset-password NewPasswordController@store password.update"),
    middleware=_GUEST,
    when=Features.has("reset-passwords"),
)
_REGISTRATION = group(
    _route("GET register RegisteredUserController@create register", when=_VIEWS),
    _route("POST register RegisteredUserController@store register", name=_stored("register")),
    middleware=_GUEST,
    when=Features.has("registration"),
)
_VERIFICATION_LIMIT = text("throttle:", since("1.8.2", config("fortify.limiters.verification", "6,1"), "6,1"))
_VERIFICATION = group(
    _route("GET email/verify EmailVerificationPromptController verification.notice", when=_VIEWS),
    _route(
        "GET email/verify/{id}/{hash} VerifyEmailController verification.verify",
        "signed",
        _VERIFICATION_LIMIT,
        limiter="verification",
    ),
    _route(
        "POST email/verification-notification EmailVerificationNotificationController@store verification.send",
        _VERIFICATION_LIMIT,
        limiter="verification",
    ),
    middleware=_AUTH,
    when=Features.has("email-verification"),
)
_ACCOUNT = group(
    _route(
        "PUT user/profile-information ProfileInformationController@update user-profile-information.update",
        when=Features.has("update-profile-information"),
    ),
    _route("PUT user/password PasswordController@update user-password.update", when=Features.has("update-passwords")),
    _route(
        "GET user/confirm-password ConfirmablePasswordController@show password.confirm", name=_NAME_ON_PAGE, when=_VIEWS
    ),
    _route(
        "GET user/confirmed-password-status ConfirmedPasswordStatusController@show password.confirmation",
        when=any_of(since("1.7.5"), _VIEWS),
    ),
    _route(
        "POST user/confirm-password ConfirmablePasswordController@store password.confirm",
        name=coalesce(_stored("password.confirm"), _NAME_ON_FORM),
    ),
    middleware=_AUTH,
)
_CONFIRMS = same(config("fortify-options.two-factor-authentication.confirmPassword"), True)
_TWO_FACTOR = group(
    _route(
        "GET two-factor-challenge TwoFactorAuthenticatedSessionController@create two-factor.login", _GUEST, when=_VIEWS
    ),
    _route(
        "POST two-factor-challenge TwoFactorAuthenticatedSessionController@store two-factor.login",
        _GUEST,
        since("1.7.3", _throttle("two-factor")),
        name=_stored("two-factor.login"),
        limiter="two-factor",
    ),
    group(
        _setting("POST user/two-factor-authentication TwoFactorAuthenticationController@store two-factor.enable"),
        _setting(
            "POST user/confirmed-two-factor-authentication ConfirmedTwoFactorAuthenticationController@store"
            " two-factor.confirm",
            when=since("1.11.0"),
        ),
        _setting("DELETE user/two-factor-authentication TwoFactorAuthenticationController@destroy two-factor.disable"),
        _setting("GET user/two-factor-qr-code TwoFactorQrCodeController@show two-factor.qr-code"),
        _setting(
            "GET user/two-factor-secret-key TwoFactorSecretKeyController@show two-factor.secret-key",
            when=since("1.12.0"),
        ),
        _setting("GET user/two-factor-recovery-codes RecoveryCodeController@index two-factor.recovery-codes"),
        _route(
            "POST user/two-factor-recovery-codes RecoveryCodeController@store two-factor.recovery-codes",
            name=since("1.30.0", "two-factor.regenerate-recovery-codes"),
        ),
        middleware=[_AUTH, when(_CONFIRMS, "password.confirm")],
    ),
    when=Features.has("two-factor-authentication"),
)
_LIMITED = _throttle("passkeys")
_MANAGES = [_AUTH, when(config("fortify-options.passkeys.confirmPassword", True), "password.confirm")]
_PASSKEYS = group(
    _route("GET passkeys/login/options PasskeyLoginController@index passkey.login-options", _GUEST, _LIMITED),
    _route("POST passkeys/login PasskeyLoginController@store passkey.login", _GUEST, _LIMITED),
    _route("GET passkeys/confirm/options PasskeyConfirmationController@index passkey.confirm-options", _AUTH, _LIMITED),
    _route("POST passkeys/confirm PasskeyConfirmationController@store passkey.confirm", _AUTH, _LIMITED),
    _route(
        "GET user/passkeys/options PasskeyRegistrationController@index passkey.registration-options", _MANAGES, _LIMITED
    ),
    _route("POST user/passkeys PasskeyRegistrationController@store passkey.store", _MANAGES, _LIMITED),
    _route("DELETE user/passkeys/{passkey} PasskeyRegistrationController@destroy passkey.destroy", _MANAGES),
    namespace="\\Laravel\\Passkeys\\Http\\Controllers",
    when=since(_PASSKEYS_SINCE, Features.has("passkeys")),
    at=config("fortify.limiters.passkeys"),
)


class Model(Package):
    CONFIG = {
        "fortify": {
            "guard": "web",
            "middleware": ["web"],
            "auth_middleware": since("1.8.6", "auth"),
            "passwords": "users",
            "username": "email",
            "email": "email",
            "views": since("1.7.0", True),
            "home": "/home",
            "prefix": "",
            "domain": None,
            "lowercase_usernames": since("1.18.0", False),
            "limiters": {"login": None},
            "features": [
                *(feature for feature in Features.FEATURES.values() if feature != "passkeys"),
                since(_PASSKEYS_SINCE, "passkeys"),
            ],
            **unknown("passkeys"),
        }
    }
    CONTROLLERS = {"Laravel\\Fortify\\Http\\Controllers\\": None}
    ROUTES = [
        group(
            _SESSIONS,
            _RESETS,
            _REGISTRATION,
            _VERIFICATION,
            _ACCOUNT,
            _TWO_FACTOR,
            _PASSKEYS,
            domain=config("fortify.domain"),
            prefix=since("1.7.2", config("fortify.prefix"), config("fortify.path")),
            namespace="Laravel\\Fortify\\Http\\Controllers",
            middleware=config("fortify.middleware", ["web"]),
            when=Fortify.wanted(),
            at=config("fortify.features"),
        )
    ]

    def folds_case(self, action: tuple[str, str], at: Span) -> Span | None:
        lowers, set_at = self.laravel.config.located("fortify.lowercase_usernames", at)
        return set_at if action == _LOGIN and truth(lowers) else None

    def effects(self, action: tuple[str, str], at: Span) -> tuple[HandLimiter | None, Exposure | None]:
        """The login pipeline counts failures when no limiter is configured for the route."""
        settings = self.laravel.config
        if action == _RESET_LINK:
            return None, Exposure(Target.MAIL, at, field=None)
        if action == _CHALLENGE:
            return None, self._challenge(at)
        if action != _LOGIN or truth(settings.get("fortify.limiters.login", at)) is not False:
            return None, None
        pipeline, listed_at = settings.located("fortify.pipelines.login", at)
        steps = flatten(pipeline)
        if steps and all(
            isinstance(step, str) and "Laravel\\Fortify\\" in step and _STEP not in step for step in steps
        ):
            return None, Exposure(Target.PASSWORD, listed_at, field="password", inputs=(("email", SOME_EMAIL),))
        answer = Answer(((Limit(5, 60, _KEY, at),),))
        tally = Tally(at, _KEY, Backend.RATE_LIMITER, is_log=False, expires=True)
        return HandLimiter(_STEP, at, answer, answer, tallies=(tally,)), None

    def _challenge(self, at: Span) -> Exposure | None:
        """Only a user whose model has the trait is ever asked for a code."""
        from auditor.laravel.framework.auth.user import user_model

        laravel, model = self.laravel, user_model(self.laravel)
        if model is not None and not any(part.name == _HAS_FACTOR for part in model.lineage):
            return None
        is_published = laravel.vm.files.tree.is_file(join(laravel.folder, "config/fortify.php"))
        setting = "fortify.limiters.two-factor" if self.value(since("1.7.3")) is True else ""
        at = laravel.config.located("fortify.limiters", at)[1] if setting and is_published else at
        return Exposure(Target.CODE, at, field=None, admits=True, setting=setting, stock=not is_published)


MODELS = [Features, Fortify, RoutePath]
