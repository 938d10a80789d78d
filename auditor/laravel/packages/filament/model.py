"""filament/filament."""

from __future__ import annotations

from auditor.laravel.packages.filament import forms, legacy, manager, pages, resources
from auditor.laravel.packages.filament.declarer import Declarer
from auditor.laravel.packages.filament.manager import Manager
from auditor.laravel.packages.filament.panel import Panel
from auditor.laravel.packages.filament.routes import PanelRoutes
from auditor.laravel.packages.package import Package
from auditor.laravel.packages.terms import before, since, unknown
from auditor.laravel.runtime.illuminate import AUTHENTICATE, AUTHENTICATE_SESSION
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.effects import HandLimiter
from auditor.model.guesses import Exposure
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.values import Value
from auditor.source.span import Span

_MIDDLEWARE = "Filament\\Http\\Middleware\\"
_ADDS_LOGIN = Vocabulary("*breezy *companies *jetstream *login *magic-link* *-otp* *passkey* *passwordless* *socialite")


class Model(Package):
    CONFIG = {
        "filament": {
            **{key: before("3.0.0", term) for key, term in legacy.CONFIG.items()},
            **unknown("assets_path broadcasting cache_path default_filesystem_disk livewire_loading_delay"),
            "system_route_prefix": "filament",
        }
    }
    ALIASES = {
        "panel": since("3.0.0", f"{_MIDDLEWARE}SetUpPanel"),
        "page-configuration": since("4.0.0", f"{_MIDDLEWARE}IdentifyPageConfiguration"),
        "resource-configuration": since("4.0.0", f"{_MIDDLEWARE}IdentifyResourceConfiguration"),
    }
    PARENTS = resources.PARENTS | {
        f"{_MIDDLEWARE}Authenticate": AUTHENTICATE,
        f"{_MIDDLEWARE}AuthenticateSession": AUTHENTICATE_SESSION,
        "Filament\\Pages\\SettingsPage": pages.Page.NAME,
    }

    def register(self) -> None:
        laravel = self.laravel
        self.functions["filament"] = self._helper
        shared = NativeClosure(laravel.vm, lambda _: laravel.shared(Manager))
        laravel.vm.send(laravel.app, "singleton", self.at, "filament", shared)
        super().register()

    def boot(self) -> None:
        super().boot()
        laravel = self.laravel
        laravel.container.make("filament", self.at)  # which runs the callbacks that wait for it
        panels = laravel.shared(Manager).panels()
        with laravel.loading_of_routes():
            if self.version[0] == 2:
                legacy.declare_legacy_routes(laravel)
            for panel in panels:
                laravel.shared(Declarer).each(panel, self._declare, "One of Filament's panels")

    def _helper(self, call: Call) -> Value:
        return call.unknown() if call.all_arguments() else self.laravel.shared(Manager)

    def _declare(self, panel: Value) -> None:
        if isinstance(panel, Panel):
            self.laravel.run(PanelRoutes(panel).declare, self.at, vital=True)
            if panel.has_unread_plugins:
                self._report_login_plugins()

    def _report_login_plugins(self) -> None:
        """Any other plugin adds its pages behind the panel's middleware, and is only named under coverage."""
        composer = self.laravel.composer
        for name in sorted(composer.with_providers() - composer.local_names):
            if "filament" in name and name in _ADDS_LOGIN:
                reason = f"{name} is named like a plugin that adds a way to sign in, and we do not read it."
                self.laravel.blind(composer.mention(name), reason)

    def form_of(self, page: str) -> str | None:
        """An app's copy of the login page extends what the original does."""
        if page == forms.SIMPLE_PAGE:
            return "authenticate"
        return forms.FORMS[page][0] if page in forms.FORMS else None

    def effects(self, action: tuple[str, str], at: Span) -> tuple[HandLimiter | None, Exposure | None]:
        return forms.limiter_of(action[0], at) if action[0] in forms.FORMS else None, None


MODELS = [*manager.MODELS, *pages.MODELS, *resources.MODELS]
