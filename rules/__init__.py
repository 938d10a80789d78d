"""One module per rule: model in, findings out. Installed as auditor.rules."""
