"""The failure that a user can put right."""


class UserError(Exception):
    """reviewlint cannot run. The message names the cause and the next step."""


class GitError(UserError):
    """A git command failed. The message holds what it said."""
