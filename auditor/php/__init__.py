"""A partial evaluator for PHP. It knows nothing of Laravel."""
