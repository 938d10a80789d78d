"""The source text that may leave an audit, with stars for the rest."""
