"""Deployments that the tests of the proxy rules lay over an app."""

ROUTE = "Route::get('/search', fn () => 'found')->middleware('throttle:3,1');"
APPEND = "proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;"
REPLACE = "proxy_set_header X-Forwarded-For $remote_addr;"
EDGE = "172.30.0.10"

PUBLISHED = {"compose.yaml": "services: {app: {build: ., ports: ['80:8000']}}"}
SAIL = {"compose.yaml": "services: {app: {build: ., ports: ['80:80'], environment: [LARAVEL_SAIL=1]}}"}


def behind_nginx(directives=APPEND, upstream="proxy_pass http://app:8000;", app="", address=EDGE):
    return {
        "compose.yaml": f"""
            services:
              edge:
                image: nginx
                ports: ["80:80"]
                volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf"]
                networks: {{default: {{ipv4_address: "{address}"}}}}
              app: {{build: ., {app}}}
        """,
        "nginx.conf": f"server {{\n  location / {{\n    {upstream}\n    {directives}\n  }}\n}}\n",
    }


def behind_fastcgi(directives=""):
    return behind_nginx(directives, "fastcgi_pass app:9000;")


def trust(proxies, *headers):
    """A call for the withMiddleware callback. Unless headers are named, only the address is believed."""
    mask = " | ".join(rf"\Illuminate\Http\Request::HEADER_X_FORWARDED_{name}" for name in headers or ("FOR",))
    return f"$middleware->trustProxies(at: {proxies}, headers: {mask});"


def trust_class(proxies, headers="Request::HEADER_X_FORWARDED_AWS_ELB"):
    return {
        "app/Http/Middleware/TrustProxies.php": rf"""<?php
namespace App\Http\Middleware;
use Illuminate\Http\Request;
class TrustProxies extends \Illuminate\Http\Middleware\TrustProxies
{{
    protected $proxies = {proxies};
    protected $headers = {headers};
}}
"""
    }


def visitor_class(condition="true"):
    return {
        "app/Http/Middleware/Visitor.php": rf"""<?php
namespace App\Http\Middleware;
class Visitor
{{
    public function handle($request, $next)
    {{
        if ({condition} && $request->hasHeader('CF-Connecting-IP')) {{
            $request->server->set('REMOTE_ADDR', $request->header('CF-Connecting-IP'));
        }}
        return $next($request);
    }}
}}
"""
    }
