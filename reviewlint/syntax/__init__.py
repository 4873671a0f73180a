"""The only importer of ast-grep."""
