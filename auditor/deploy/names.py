"""What the name of a file, service or variable says."""

from posixpath import basename

TEST_WORDS = frozenset({"test", "tests", "testing", "ci", "dusk", "travis", "e2e", "phpunit", "cypress"})

_DEVELOPMENT_WORDS = frozenset({"local", "dev", "develop", "development", "sail", "debug"})
_EXAMPLE_ENV_FILES = (".env.example", ".env.dist", ".env.sample", ".env.template", "env.example")


def words(name: str) -> list[str]:
    """The lower-case words of a name."""
    return name.lower().replace("_", " ").replace("-", " ").replace(".", " ").replace("/", " ").split()


def says_development(*names: str) -> bool:
    return not _DEVELOPMENT_WORDS.isdisjoint(words(" ".join(names)))


def is_example_env_file(path: str) -> bool:
    return basename(path) in _EXAMPLE_ENV_FILES
