"""What a change does to an app: two audits, compared."""
