"""Findings about what a client can repeat without limit."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation, simplest
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.application import Layout
from auditor.model.environment import Environment
from auditor.model.guesses import Exposure, Guess, Target, Via
from auditor.model.keys import Part
from auditor.model.release import Feature
from auditor.model.routes import Route, Throttle
from auditor.model.witness import Step
from auditor.source.span import Span
from auditor.wording import class_basename, route_title

from ..counters._declarations import coverage
from ..counters._prefixes import Prefixes

_GUESSES = 100
_MAX_LABELS = 5
# For each guess: how it completes the message, and the label of its place.
_DOUBTS = {
    Guess.UNREAD_CHECK: ("the code that is handed the {}, which we cannot read, limits them", "not read"),
    Guess.NEW_ACCOUNT: ("it only signs in the account that it has just made", "this may make the account"),
    Guess.COUNT: ("its own count leads to a refusal", "this may be part of a limit"),
    Guess.LOCKOUT: ("what looks like a lockout is one", "this looks like a lockout"),
    Guess.LIMITER_NAME: ("the middleware that is named like a limiter is one", "named like a limiter"),
    Guess.FIREWALL: ("its firewall blocks repeated failures", "a firewall may limit them"),
    Guess.LISTENER: ("a listener counts the failures", "a listener counts here"),
    Guess.CAPTCHA: ("its captcha is switched on", "this looks like a captcha"),
    Guess.UNKNOWN_PAGE: ("no page shows the component to a guesser", "we found no page for this"),
    Guess.LONG_SECRET: ("the {} is long and random", "its length is not known"),
    Guess.PLACEHOLDER: ("what it is compared with is only a placeholder", "any other is kept"),
    Guess.SENT_EARLIER: ("the step that puts the {} in the session has one", "it comes from the session"),
    Guess.ENROLMENT: ("it only confirms a device that the user is setting up", "a secret is read from the session"),
    Guess.DISCARDED: ("a wrong guess uses the {} up", "this follows a wrong guess"),
    Guess.WEB_SERVER: ("the web server's limit covers it", "a limit in the web server"),
    Guess.SIGNED: ("no guesser gets its signed URL", "takes only a signed URL"),
    Guess.SWITCHED_OFF: ("the setting that switches it off here does so wherever the app runs", "switched off"),
}


class Open:
    """One piece of code, and the routes on which nothing limits it."""

    def __init__(self, site: Site, prefixes: Prefixes, members: list[tuple[Route, Exposure]]) -> None:
        self._site, self._prefixes = site, prefixes
        self.routes = list({id(route): route for route, _ in members}.values())
        self._members = members
        public = [(route, exposure) for route, exposure in members if _is_public(route, exposure)]
        sure = [(route, exposure) for route, exposure in public if not exposure.hints]
        self.guests = bool(public)
        self.route = simplest(route for route, _ in sure or public or members)
        self.exposure = next(exposure for route, exposure in members if route is self.route)

    @property
    def title(self) -> str:
        exposure, routes = self.exposure, coverage(self.route, self.routes)
        if exposure.via is Via.MIDDLEWARE:
            return f"The middleware {exposure.handler} on {routes}"
        return f"The Livewire action {exposure.handler} on {routes}" if exposure.via is Via.COMPONENT else routes

    @property
    def idle_throttle(self) -> Throttle | None:
        """One of a class that lets every request through here."""
        return next((each for each in self.route.throttles if each.override and each.override.idle), None)

    def finding(self, message: str, done: str, severity: Severity, witness: tuple[Step, ...] = ()) -> Finding:
        """`done` labels the place of the check or of the mail."""
        exposure, route = self.exposure, self.route
        primary = exposure.handler_at or (exposure.at if exposure.setting else route.at)
        labels = {exposure.at: done}
        labels |= {hint.at: _DOUBTS[hint.guess][1] for hint in exposure.hints[:1] if hint.at != exposure.at}
        if exposure.session_count:
            labels.setdefault(exposure.session_count, "counted in the session")
        labels.setdefault(route.at, route_title(route))
        for other, each in self._members[:_MAX_LABELS] if exposure.via is not Via.MIDDLEWARE else ():
            labels.setdefault(each.handler_at or other.at, "has no limit either")
        return Finding(
            subject=exposure.handler if exposure.handler_at else route_title(route),
            message=message,
            advice=self._advice(),
            primary=Label(primary, "has no limit"),
            related=tuple(Label(at, text) for at, text in labels.items() if at != primary),
            severity=severity,
            witness=witness,
        )

    def guessing(self, secret: str, who: str, severity: Severity) -> Finding:
        """`who` can guess the `secret`. Where a doubt remains, that is a note."""
        exposure, start = self.exposure, f"{self.title} checks a {secret}"
        if exposure.hints:
            unless = _DOUBTS[exposure.hints[0].guess][0].format(secret)
            message, severity = f"{start} and we see no limit on the attempts, unless {unless}.", Severity.NOTE
            if switch := exposure.hints[0].switch:
                message += f" That takes {switch} to be on wherever the app runs."
        elif idle := self.idle_throttle:
            switch = f"{class_basename(idle.middleware)} is switched off here and lets every request through"
            message = f"{start}. It has a throttle, but {switch}, so {who} can guess without end."
            severity = severity if _is_own_choice(self._site.environment) else Severity.NOTE
        else:
            message = f"{start} and {self._cause}, so {who} can guess without end."
        return self.finding(message, f"the {secret} is checked here", severity, self._witness(secret))

    @property
    def _cause(self) -> str:
        if self.exposure.session_count:
            return "counts the attempts only in the session, which a client can start again"
        if not self.route.throttles:
            return "nothing limits the attempts"
        is_apart = self.exposure.via in (Via.COMPONENT, Via.PANEL)
        return "the page's throttle does not run for it" if is_apart else "its throttle sets no limit here"

    def _witness(self, secret: str) -> tuple[Step, ...]:
        """Livewire wants a signed snapshot, which a few commands cannot carry."""
        exposure = self.exposure
        if exposure.hints or exposure.field is None or exposure.via in (Via.COMPONENT, Via.PANEL):
            return ()
        if exposure.session_count and not self.guests:
            return ()
        wrong = "wrong-guess-{i}" if exposure.target is Target.PASSWORD else "1" * (exposure.digits or 6)
        client = SimulatedClient(signed_in=not self.guests, changing=(Part.SESSION,) if exposure.session_count else ())
        simulation = Simulation(self._site.counters)
        fields = (*exposure.inputs, (exposure.field, wrong))
        simulation.send(self.route, _GUESSES, client, fields=fields, note=f"wrong {secret}s, and none is refused")
        return simulation.witness

    def _advice(self) -> str:
        exposure = self.exposure
        counting = "refuse when RateLimiter::tooManyAttempts($key, 5), and call RateLimiter::hit($key)"
        if exposure.via is Via.PANEL:
            return f"Call $this->rateLimit(5) at the start of {exposure.handler}(), as Filament's own page does."
        if exposure.via is Via.COMPONENT:
            method = exposure.handler.partition("@")[2]
            return f"A throttle on the page does not reach it. In {method}(), {counting}, with the address in $key."
        if exposure.via is Via.MIDDLEWARE:
            return f"Check it on one throttled route only. Or in the middleware, {counting} for each wrong one."
        if idle := self.idle_throttle:
            return f"Switch {class_basename(idle.middleware)} on: any other throttle goes through that class too."
        if self._site.app.layout is Layout.LUMEN:
            return (
                "Lumen has no throttle of its own. In the action, take "
                "$limiter = app(\\Illuminate\\Cache\\RateLimiter::class), "
                "refuse when $limiter->tooManyAttempts($key, 5), and call $limiter->hit($key), "
                "with the address in $key."
            )
        has_prefix = self._site.app.release.newest_has(Feature.THROTTLE_PREFIX)
        if not (has_prefix or exposure.setting) and exposure.target is Target.PASSWORD:
            return "Count the failures with the ThrottlesLogins trait."
        return self._prefixes.groundwork + self._to_throttle(has_prefix)

    def _to_throttle(self, has_prefix: bool) -> str:
        exposure, route = self.exposure, self.route
        prefix = self._prefixes.for_route(route)
        if exposure.setting:
            return f"Set {exposure.setting} to '5,1,{prefix}', or to a named limiter that counts by account."
        throttle = f"throttle:5,1,{prefix}" if has_prefix else "throttle:5,1"
        if route.origin != "app":
            return (
                f"The route belongs to {route.origin}. Add '{throttle}' to its middleware if the package's config "
                "allows that, or declare the route again in the app with that throttle."
            )
        others = ", and a throttle with another prefix to each of the others" if self.routes[1:] else ""
        return f"Add ->middleware('{throttle}') to the route{others}."


def _is_own_choice(environment: Environment) -> bool:
    """Whether the files of a deployment itself give its variables, and no example does."""
    return environment.deployed and environment.made_from is None and not environment.stands_in


def _is_public(route: Route, exposure: Exposure) -> bool:
    return not (exposure.of_user or exposure.guarded) and (route.guests or exposure.via is Via.MIDDLEWARE)


def _as_reached(route: Route, exposure: Exposure) -> Exposure:
    """A guest has no device to set up."""
    hints = tuple(hint for hint in exposure.hints if hint.guess is not Guess.ENROLMENT)
    return replace(exposure, hints=hints) if _is_public(route, exposure) else exposure


def opens(site: Site, target: Target) -> Iterator[Open]:
    """Middleware is reported once. So are all the rules and components that ask a user for their own password."""
    groups: dict[Span | tuple[int] | None, list[tuple[Route, Exposure]]] = {}
    for index, route in enumerate(site.app.routes):
        for exposure in route.exposures:
            if exposure.target is target:
                confirms = exposure.by_rule or (exposure.via is Via.COMPONENT and not _is_public(route, exposure))
                cause = None if confirms and target is Target.PASSWORD else exposure.handler_at or (index,)
                groups.setdefault(cause, []).append((route, _as_reached(route, exposure)))
    prefixes = Prefixes(site.counters)
    return (Open(site, prefixes, members) for members in groups.values())
