"""The config repository, and the defaults that the framework ships."""

from auditor.php.library.catalogue import Catalogue

CATALOGUE = Catalogue(
    "auditor.laravel.framework",
    functions={"foundation.environment": "env getenv putenv"},
    classes={
        "config.repository": r"Illuminate\Config\Repository",
        "foundation.dotenv": r"Dotenv\Dotenv",
        "foundation.environment": r"Illuminate\Foundation\Bootstrap\LoadEnvironmentVariables Illuminate\Support\Env",
    },
)
