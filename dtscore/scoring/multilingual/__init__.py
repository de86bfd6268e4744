"""The shipped model for languages other than English. docs/languages.md explains its method."""
