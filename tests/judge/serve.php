<?php

// The front controller for `php -S`.

require __DIR__.'/handle.php';

$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
$user = $_SERVER['HTTP_X_JUDGE_USER'] ?? null;

judge_handle(
    Illuminate\Http\Request::capture(),
    $user === null ? null : json_decode($user, true) ?? $user,
    fn ($response) => $response->send(),
);
