"""What the readers of deployment files share."""

from auditor.model.application import BlindSpot
from auditor.source.span import Span
from auditor.source.tree import Tree, Unreadable

BOM = b"\xef\xbb\xbf"
MAX_CONFIG_BYTES = 512 * 1024
MAX_TOTAL_BYTES = 2 * 1024 * 1024  # for one app; a file counts each time that it is used


class Malformed(Exception):
    """A file that its own program would refuse. The reason never quotes the file, which may hold secrets."""

    def __init__(self, reason: str, offset: int = 0) -> None:
        super().__init__(reason)
        self.offset = offset


class Files:
    """The tree, with a blind spot kept for each deployment file that cannot be used."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.blind_spots: dict[str, BlindSpot] = {}
        self._budget = MAX_TOTAL_BYTES

    def read(self, path: str) -> bytes | None:
        try:
            content = self.tree.read(path)
        except Unreadable as error:
            self.give_up(path, Malformed(f"this file cannot be read: {error.cause}"))
            return None
        if len(content) > MAX_CONFIG_BYTES:
            self.give_up(path, Malformed(f"this file is larger than {MAX_CONFIG_BYTES >> 10} KiB"))
            return None
        return content if self.afford(path, len(content)) else None

    def afford(self, path: str, size: int) -> bool:
        """Charges one use of so many bytes of a file. Small files that refer to each other can add up to any amount."""
        if size > self._budget:
            self.give_up(path, Malformed(f"the deployment files add up to more than {MAX_TOTAL_BYTES >> 20} MiB"))
            return False
        self._budget -= size
        return True

    def give_up(self, path: str, fault: Malformed) -> None:
        # The span is empty, so that no report takes it for something to show.
        self.blind_spots.setdefault(path, BlindSpot(Span(path, fault.offset, fault.offset), str(fault)))

    def names(self, folder: str) -> list[str]:
        try:
            return self.tree.names(folder)
        except Unreadable:
            return []

    def is_file(self, path: str) -> bool:
        try:
            return self.tree.is_file(path)
        except Unreadable:
            return False

    def is_dir(self, path: str) -> bool:
        try:
            return self.tree.is_dir(path)
        except Unreadable:
            return False


def words(name: str) -> list[str]:
    """The lower-case words of a file, service or variable name."""
    return name.lower().replace("_", " ").replace("-", " ").replace(".", " ").replace("/", " ").split()
