"""What the name of a file, service or variable says."""

from posixpath import basename

from auditor.model.environment import Purpose

TEST_WORDS = frozenset({"test", "tests", "testing", "ci", "dusk", "travis", "e2e", "phpunit", "cypress"})

_DEVELOPMENT_WORDS = frozenset({"local", "dev", "develop", "development", "sail", "debug"})
_EXAMPLE_ENV_FILES = (".env.example", ".env.dist", ".env.sample", ".env.template", "env.example")
_EXAMPLE_WORDS = frozenset({"example", "examples", "dist", "sample", "samples", "template", "templates", "tpl", "stub"})
_TRIAL_WORDS = frozenset({"demo", "quickstart", "tutorial", "install", "installer"})
DEVELOPMENT_TOOLS = frozenset(
    {"devcontainer", "ddev", "lando", "gitpod", "codespaces", "laradock", "homestead", "vagrant", "valet", "herd"}
)
_TEST_TOOLS = frozenset({"behat", "codeception", "codecept", "pest", "playwright"})
_CI_SERVICES = frozenset(
    {"github", "gitlab", "circleci", "pipeline", "pipelines", "jenkins", "codeship", "scrutinizer"}
)
_DOCKERFILE_WORDS = frozenset({"dockerfile", "containerfile"})
_NOT_BUILT = frozenset(
    {"dockerignore", "md", "txt", "bak", "old", "orig", "backup", "swp", "j2", "twig", "stub", "php"}
)
_DEPLOYED_WORDS = frozenset({"production", "prod", "prd", "live", "staging", "stage", "preprod", "uat"})
# The first that fits wins, so `.env.production.example` is an example and `compose.prod.local.yaml` for development.
_PURPOSES = (
    (Purpose.EXAMPLE, _EXAMPLE_WORDS),
    (Purpose.TESTS, TEST_WORDS | _TEST_TOOLS | {"integration", "smoke", "bench", "benchmark"}),
    (Purpose.DEVELOPMENT, _DEVELOPMENT_WORDS | DEVELOPMENT_TOOLS),
    (Purpose.DEPLOYED, _DEPLOYED_WORDS),
    (Purpose.EXAMPLE, _TRIAL_WORDS),
    (Purpose.TESTS, _CI_SERVICES),
)


def words(name: str) -> list[str]:
    """The lower-case words of a name."""
    return name.lower().replace("_", " ").replace("-", " ").replace(".", " ").replace("/", " ").split()


def says_development(*names: str) -> bool:
    return not _DEVELOPMENT_WORDS.isdisjoint(words(" ".join(names)))


def purpose_named(name: str) -> Purpose | None:
    own = words(name)
    return next((purpose for purpose, signs in _PURPOSES if not signs.isdisjoint(own)), None)


def is_yaml(path: str) -> bool:
    return path.endswith((".yml", ".yaml"))


def is_dockerfile(path: str) -> bool:
    """Such as `Dockerfile`, `Dockerfile.prod`, `web.dockerfile` or Podman's `Containerfile`."""
    parts = words(basename(path))
    is_named = not _DOCKERFILE_WORDS.isdisjoint(parts[:1] + parts[-1:])
    return is_named and (parts[-1] not in _NOT_BUILT or basename(path) == "Dockerfile.php")


def is_example(path: str) -> bool:
    return purpose_named(basename(path)) is Purpose.EXAMPLE


def is_example_env_file(path: str) -> bool:
    return basename(path) in _EXAMPLE_ENV_FILES
