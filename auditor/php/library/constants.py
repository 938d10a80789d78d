"""Built-in constants, as they are for a web request on Linux. Those that depend on PHP's version are left out."""

import math
import sys

from auditor.php.values import Value
from auditor.php.values.convert import INT_MAX


def _family(prefix: str, **values: int) -> dict[str, Value]:
    return {f"{prefix}_{name}": value for name, value in values.items()}


CONSTANTS: dict[str, Value] = {
    "DIRECTORY_SEPARATOR": "/",
    "PATH_SEPARATOR": ":",
    "PHP_EOL": "\n",
    "PHP_SAPI": "fpm-fcgi",
    "PHP_OS": "Linux",
    "PHP_OS_FAMILY": "Linux",
    "PHP_FLOAT_MAX": sys.float_info.max,
    "PHP_FLOAT_EPSILON": sys.float_info.epsilon,
    "INF": math.inf,
    "M_PI": math.pi,
    **_family("PHP_INT", MAX=INT_MAX, MIN=-INT_MAX - 1, SIZE=8),
    **_family("PHP_URL", SCHEME=0, HOST=1, PORT=2, USER=3, PASS=4, PATH=5, QUERY=6, FRAGMENT=7),
    **_family("ARRAY_FILTER_USE", BOTH=1, KEY=2),
    **_family("CASE", LOWER=0, UPPER=1),
    **_family("COUNT", NORMAL=0, RECURSIVE=1),
    **_family("EXTR", OVERWRITE=0, SKIP=1),
    **_family("FILE", IGNORE_NEW_LINES=2, SKIP_EMPTY_LINES=4),
    **_family("FILTER", DEFAULT=516, UNSAFE_RAW=516, NULL_ON_FAILURE=1 << 27),
    **_family("FILTER_FLAG", NONE=0, IPV4=1 << 20, IPV6=1 << 21, NO_RES_RANGE=1 << 22, NO_PRIV_RANGE=1 << 23),
    **_family("FILTER_VALIDATE", INT=257, BOOL=258, BOOLEAN=258, FLOAT=259, URL=273, EMAIL=274, IP=275),
    **_family("GLOB", MARK=2, NOSORT=4, BRACE=1024, ONLYDIR=8192),
    **_family("INI_SCANNER", NORMAL=0, RAW=1, TYPED=2),
    **_family("JSON", OBJECT_AS_ARRAY=1, UNESCAPED_SLASHES=64, PRETTY_PRINT=128, UNESCAPED_UNICODE=256),
    **_family("JSON", THROW_ON_ERROR=1 << 22),
    **_family("PATHINFO", DIRNAME=1, BASENAME=2, EXTENSION=4, FILENAME=8, ALL=15),
    **_family("PREG", PATTERN_ORDER=1, SET_ORDER=2, GREP_INVERT=1, SPLIT_NO_EMPTY=1, SPLIT_DELIM_CAPTURE=2),
    **_family("SCANDIR_SORT", ASCENDING=0, DESCENDING=1, NONE=2),
    **_family("SORT", REGULAR=0, NUMERIC=1, STRING=2, DESC=3, ASC=4, NATURAL=6, FLAG_CASE=8),
    **_family("STR_PAD", LEFT=0, RIGHT=1, BOTH=2),
}
