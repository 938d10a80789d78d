"""The framework as the evaluator sees it, and the boot that turns an app into a model."""
