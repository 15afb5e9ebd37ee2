"""The release of District Lens."""

VERSION = "0.1.0"
