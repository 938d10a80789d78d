"""Every read of the audited tree."""
