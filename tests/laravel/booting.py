"""Booting an app on paper without the rules, and views of the result that are short to assert on."""

import json

from auditor.deploy.environments import environments
from auditor.laravel.boot.boots import Boots
from auditor.laravel.project.project import Project
from auditor.source.tree import Tree

PAGE = "Route::view('a', 'v');"


def php_class(name, members, heading=""):
    """The file of a class below App."""
    namespace, _, short = f"App\\{name}".rpartition("\\")
    path = name.replace("\\", "/")
    return {f"app/{path}.php": f"<?php namespace {namespace}; class {short} {heading} {{ {members} }}"}


def composer(*packages, **autoload):
    """A composer.json that requires the newest of each package."""
    require = {"laravel/framework": "^12.0"} | dict.fromkeys(packages, "*")
    return {"composer.json": json.dumps({"require": require, "autoload": {"psr-4": {"App\\": "app/"}} | autoload})}


class Booted:
    """The app in its first environment."""

    def __init__(self, folder, keys=(), **variables):
        self.tree = Tree(str(folder))
        project = Project(self.tree, "")
        self.app = Boots(project, keys).of(
            environments(self.tree, "", project.release, None, variables).environments[0]
        )
        self.blind = [(self.text(spot.at), spot.reason) for spot in self.app.blind_spots]

    def text(self, span):
        return self.tree.read(span.file)[span.start : span.end].decode()

    @property
    def table(self):
        """Each route's throttles, by its first method and address. A conditional route ends in a question mark."""
        return {
            f"{route.methods[0]} {route.domain or ''}/{route.uri.lstrip('/')}{'?' * route.conditional}": [
                throttle.parameters for throttle in route.throttles
            ]
            for route in self.app.routes
        }

    @property
    def understood(self):
        """The table of an app in which nothing was left unread."""
        assert self.blind == []
        return self.table

    def stack(self, uri):
        route = next(route for route in self.app.routes if route.uri == uri)
        return [name.rpartition("\\")[2] for name in route.middleware]

    @property
    def trusted(self):
        return [[proxy.text for proxy in trust.proxies] for trust in self.app.proxies.trusts]
