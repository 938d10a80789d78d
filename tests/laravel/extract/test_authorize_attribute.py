from tests.laravel.booting import Booted, php_class


def test_the_attribute_adds_an_ability_to_the_actions_that_it_names(make_app):
    attribute = r"#[\Illuminate\Routing\Attributes\Controllers\Authorize('update', 'post', only: ['edit'])]"
    [(path, code)] = php_class("Posts", "function edit() {} function show() {}").items()
    routes = r"Route::get('edit', [App\Posts::class, 'edit']); Route::get('show', [App\Posts::class, 'show']);"

    booted = Booted(make_app(routes, laravel="13.26.1", files={path: code.replace("class", f"{attribute} class")}))

    assert booted.stack("edit") == [*booted.stack("show"), "Authorize:update,post"]
