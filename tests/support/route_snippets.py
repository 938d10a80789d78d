"""Route declarations in few words."""


def get(uri, *middleware, start="Route::"):
    return f"{start}get('/{uri}', fn () => 1)->middleware({list(middleware)});\n"


def group(middleware, *routes):
    return f"Route::middleware('{middleware}')->group(function () {{\n{''.join(routes)}}});\n"


def stack(uri, limit):
    """A route that two throttles count on a counter of its own, which makes it a finding of its own."""
    return get(uri, f"throttle:99,1,{uri}", f"throttle:{limit},1,{uri}")
