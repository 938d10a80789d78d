"""What bootstrap/app.php hands over for later steps of the boot."""

from auditor.laravel.runtime.context import Context
from auditor.php.values import Value


class Setup:
    def __init__(self, laravel: Context) -> None:
        self.extra_providers: list[Value] = []
        self.provider_file: Value = None
        self.merges_config = True
        self.discovers_events = True
        self.listener_folders: list[Value] = []
        self.routing_callback: Value = None
        self.exception_setups: list[Value] = []  # the callbacks of withExceptions, which the boot does not run
