"""Deployments and middleware for the tests of cache stores."""


def compose(store, replicas=3, volume=None):
    volumes = f"    volumes: ['data:{volume}']\n" if volume else ""
    service = f"services:\n  app:\n    build: .\n    environment: {{{store}}}\n{volumes}"
    return {"compose.yaml": f"{service}    deploy: {{replicas: {replicas}}}\n"}


def limited_by_hand(body):
    middleware = rf"""<?php
        namespace App;
        use Illuminate\Support\Facades\{{RateLimiter, Redis}};
        class Quota {{
            public function handle($request, $next) {{
                $key = 'quota:'.$request->ip();
                $refuse = fn () => response('', 429, ['Retry-After' => 60]);
                {body}
            }}
        }}
    """
    return {"app/Quota.php": middleware}


CALLS_THE_RATE_LIMITER = (
    "if (RateLimiter::tooManyAttempts($key, 5)) return $refuse(); RateLimiter::hit($key); return $next($request);"
)
