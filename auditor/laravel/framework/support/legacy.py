"""The array and string functions of Laravel 5, which laravel/helpers keeps alive."""

from auditor.laravel.framework.support import arr, strings

php_array_add = arr.php_add
php_array_collapse = arr.php_collapse
php_array_dot = arr.php_dot
php_array_except = arr.php_except
php_array_first = arr.php_first
php_array_flatten = arr.php_flatten
php_array_forget = arr.php_forget
php_array_get = arr.php_get
php_array_has = arr.php_has
php_array_last = arr.php_last
php_array_only = arr.php_only
php_array_pluck = arr.php_pluck
php_array_prepend = arr.php_prepend
php_array_pull = arr.php_pull
php_array_set = arr.php_set
php_array_where = arr.php_where
php_array_wrap = arr.php_wrap
php_camel_case = strings.php_camel
php_ends_with = strings.php_ends_with
php_kebab_case = strings.php_kebab
php_snake_case = strings.php_snake
php_starts_with = strings.php_starts_with
php_str_after = strings.php_after
php_str_before = strings.php_before
php_str_finish = strings.php_finish
php_str_is = strings.php_is
php_str_plural = strings.php_plural
php_str_replace_first = strings.php_replace_first
php_str_replace_last = strings.php_replace_last
php_str_singular = strings.php_singular
php_str_slug = strings.php_slug
php_str_start = strings.php_start
php_studly_case = strings.php_studly
php_title_case = strings.php_title
