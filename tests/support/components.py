"""One Livewire action in each of the ways that it can be written and shown."""

import json

from tests.laravel.booting import composer
from tests.support.limiter_snippets import IMPORTS

FIELDS = "public string $email = ''; public string $password = ''; public $code;"
VIEW = "?>\n<form wire:submit=\"submit\">@if ($errors->any()) {{ __('No') }} @endif</form>\n"


def component(body, members=FIELDS, name="SignIn", folder="Livewire"):
    namespace = "App\\" + folder.replace("/", "\\")
    source = f"class {name} extends \\Livewire\\Component {{ {members} public function submit() {{ {body} }} }}"
    return {f"app/{folder}/{name}.php": f"<?php\n\nnamespace {namespace};\n\n{IMPORTS}\n{source}\n"}


def livewire(version="3.6.4"):
    versions = {"laravel/framework": "12.67.0", "livewire/livewire": version}
    lock = {"packages": [{"name": name, "version": f"v{number}"} for name, number in versions.items()]}
    return composer("livewire/livewire") | {"composer.lock": json.dumps(lock)}


def _anonymous(body, base):
    members = f"{FIELDS} public function submit() {{ {body} }}"
    return f"<?php\n{IMPORTS}use {base};\nnew #[Layout('guest')] class extends Component {{ {members} }}; {VIEW}"


def _closures(body):
    state = "use function Livewire\\Volt\\{state};\nstate(['email' => '', 'password' => '', 'code' => '']);"
    return f"<?php\n{IMPORTS}{state}\n$submit = function () {{ {body} }};\n{VIEW}"


def _form_object(body):
    form = f"class Details extends \\Livewire\\Form {{ {FIELDS} public function send() {{ {body} }} }}"
    return component("$this->form->send();", "public \\App\\Livewire\\Forms\\Details $form;") | {
        "app/Livewire/Forms/Details.php": f"<?php\n\nnamespace App\\Livewire\\Forms;\n\n{IMPORTS}\n{form}\n"
    }


def spellings(body):
    """The routes and the files of an app whose page /in has an action `submit` with this body."""
    volt, page = composer("livewire/volt") | {"composer.lock": None}, "Route::get('/in', App\\Livewire\\SignIn::class);"
    in_volt, views = "Livewire\\Volt\\Volt::route('/in', 'auth.in');", "resources/views"
    single = _anonymous(body, "Livewire\\Component")
    return {
        "version 2": (
            "Route::get('/in', App\\Http\\Livewire\\SignIn::class);",
            livewire("2.12.3") | component(body, folder="Http/Livewire"),
        ),
        "version 3": (page, livewire() | component(body)),
        "another folder": ("Route::get('/in', App\\Shop\\SignIn::class);", livewire() | component(body, folder="Shop")),
        "a form object": (page, livewire() | _form_object(body)),
        "a tag in a view": (
            "Route::view('/in', 'auth.in');",
            livewire() | component(body) | {f"{views}/auth/in.blade.php": "<livewire:sign-in />"},
        ),
        "a directive in a view": (
            "Route::get('/in', fn () => view('in'));",
            livewire() | component(body) | {f"{views}/in.blade.php": "@livewire(\\App\\Livewire\\SignIn::class)"},
        ),
        "version 4": ("Route::livewire('/in', App\\Livewire\\SignIn::class);", livewire("4.1.3") | component(body)),
        "a single file": (
            "Route::livewire('/in', 'pages::auth.in');",
            livewire("4.1.3") | {f"{views}/pages/auth/\u26a1in.blade.php": single},
        ),
        "a folder of files": (
            "Route::livewire('/in', 'auth.in');",
            livewire("4.1.3") | {f"{views}/components/auth/\u26a1in/in.php": single.removesuffix(VIEW)},
        ),
        "a Volt class": (
            in_volt,
            volt | {f"{views}/livewire/auth/in.blade.php": _anonymous(body, "Livewire\\Volt\\Component")},
        ),
        "Volt closures": (in_volt, volt | {f"{views}/livewire/auth/in.blade.php": _closures(body)}),
    }


SPELLINGS = list(spellings(""))
