"""The router: declaring routes and resolving their middleware."""

from auditor.php.library.catalogue import Catalogue

CATALOGUE = Catalogue(
    __name__,
    functions={},
    classes={"router": r"Illuminate\Routing\PendingSingletonResourceRegistration Illuminate\Routing\ResourceRegistrar"},
)
