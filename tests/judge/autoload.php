<?php

// Stands in for Composer's vendor/autoload.php.

require_once getenv('LARAUDIT_LARAVEL_AUTOLOAD');

(static function () {
    $root = dirname(__DIR__);
    $autoload = json_decode(file_get_contents("$root/composer.json"), true)['autoload'];

    spl_autoload_register(static function (string $class) use ($root, $autoload) {
        foreach ($autoload['psr-4'] as $prefix => $folder) {
            $file = "$root/$folder/".strtr(substr($class, strlen($prefix)), '\\', '/').'.php';
            if (str_starts_with($class, $prefix) && is_file($file)) {
                require $file;

                return;
            }
        }
    }, true, true);

    // Debian packages these apart from the framework.
    $libraries = ['GuzzleHttp\Client' => 'GuzzleHttp/autoload.php', 'Predis\Client' => 'Predis/autoload.php'];
    foreach ($libraries as $class => $file) {
        if (! class_exists($class) && stream_resolve_include_path($file)) {
            require_once $file;
        }
    }

    foreach ($autoload['files'] ?? [] as $file) {
        require_once "$root/$file";
    }
})();
