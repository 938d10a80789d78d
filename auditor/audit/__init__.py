"""One run: settings, apps times environments, rules, merged findings."""
