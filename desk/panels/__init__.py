"""The desk's state laid out as documents, for any interface to show."""
