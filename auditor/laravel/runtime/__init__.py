"""The state of one boot, and the means by which modelled classes share it."""
