"""What can be said of a tree path without a tree."""

import posixpath


def is_php(path: str) -> bool:
    """Any other file that an audit reads describes a deployment, and may hold secrets."""
    name = path.rpartition("/")[2].lower()
    return name.endswith(".php") and not name.startswith(".env") and name != "dockerfile.php"


def php_stem(path: str) -> str:
    """The name of a file, without its folder or `.php`."""
    return posixpath.basename(path).removesuffix(".php")


def join(folder: str, path: str) -> str:
    """A normalised tree path. One that climbs out keeps its leading `..`, and so names nothing."""
    joined = posixpath.normpath(f"{folder}/{path}" if folder else path.lstrip("/"))
    return "" if joined == "." else joined
