"""Route declarations in few words."""


def get(uri, *middleware, start="Route::"):
    return f"{start}get('/{uri}', fn () => 1)->middleware({list(middleware)});\n"


def group(middleware, *routes):
    return f"Route::middleware('{middleware}')->group(function () {{\n{''.join(routes)}}});\n"
